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
	"time"
)

// writeCertificate makes a self-signed certificate for loopback.
func writeCertificate(stem string) {
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "candy"}, NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	for ext, block := range map[string]*pem.Block{
		".crt": {Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))},
		".key": {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))},
	} {
		check(os.WriteFile(stem+ext, pem.EncodeToMemory(block), 0o600))
	}
}
