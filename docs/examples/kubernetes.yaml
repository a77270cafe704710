# Build the image with the Dockerfile beside this file, and put its name below. Then:
#   kubectl create secret generic candyd --from-file=tokens
#   kubectl apply -f kubernetes.yaml
# Callers use candyd:50051, or http://candyd:8080. There is no TLS here, so candy needs --allow-plaintext-token.
apiVersion: v1
kind: Service
metadata:
  name: candyd
spec:
  # A headless Service lets callers see each pod, and spread their work.
  clusterIP: None
  selector:
    app: candyd
  ports:
    - name: grpc
      port: 50051
    - name: http
      port: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: candyd
spec:
  replicas: 2
  selector:
    matchLabels:
      app: candyd
  template:
    metadata:
      labels:
        app: candyd
    spec:
      # This is more than --drain-delay and --grace together.
      terminationGracePeriodSeconds: 20
      automountServiceAccountToken: false
      # Kubernetes would otherwise add variables named CANDYD_..., after the Service.
      enableServiceLinks: false
      containers:
        - name: candyd
          image: candyd
          imagePullPolicy: IfNotPresent
          # Keep --max-memory and the limit on memory the same.
          args: [--max-memory=1GB, --max-connection-age=5m, --drain-delay=5s, --token-file=/etc/candyd/tokens]
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
          livenessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 3
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 1Gi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          # Without subPath, a change to the Secret reaches the running pods.
          volumeMounts:
            - {name: tokens, mountPath: /etc/candyd, readOnly: true}
            - {name: answers, mountPath: /tmp}
      volumes:
        - name: tokens
          secret: {secretName: candyd}
        # Large answers to POST /solve wait here.
        - name: answers
          emptyDir: {sizeLimit: 2Gi}
