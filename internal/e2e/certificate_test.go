//go:build unix

package e2e

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"testing"
	"time"

	"github.com/candyring/candyring/internal/fixture"
)

// writeCertificate makes a self-signed certificate for loopback.
func writeCertificate(t testing.TB, stem string) {
	public, private, err := ed25519.GenerateKey(nil)
	fixture.Check(t, err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "candy"}, NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"candy.test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	for ext, block := range map[string]*pem.Block{
		".crt": {Type: "CERTIFICATE", Bytes: fixture.Must(x509.CreateCertificate(rand.Reader, template, template, public, private))(t)},
		".key": {Type: "PRIVATE KEY", Bytes: fixture.Must(x509.MarshalPKCS8PrivateKey(private))(t)},
	} {
		fixture.Check(t, os.WriteFile(stem+ext, pem.EncodeToMemory(block), 0o600))
	}
}
