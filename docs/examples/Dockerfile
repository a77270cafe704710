# From the top of a clone: docker build -f docs/examples/Dockerfile -t candyd .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/candyd ./server/cmd/candyd

# candyd is static, and reads and writes no file that it is not told of.
FROM scratch
COPY --from=build /out/candyd /candyd
USER 65532:65532
ENV CANDYD_LISTEN=:50051 CANDYD_METRICS_LISTEN=:9090 CANDYD_LOG_FORMAT=json
EXPOSE 50051 9090
ENTRYPOINT ["/candyd"]
