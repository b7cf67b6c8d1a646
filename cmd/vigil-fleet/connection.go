package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"

	"github.com/spf13/pflag"
	"go.temporal.io/sdk/client"
)

const keyVariable = "TEMPORAL_API_KEY"

// connection is how to reach Temporal. The flags and variables are named as in Temporal's own CLI.
type connection struct {
	address, namespace        string
	useTLS                    bool
	cert, key, ca, serverName string
}

func (c *connection) register(flags *pflag.FlagSet) {
	text := func(into *string, name, variable, usual, usage string) {
		flags.StringVar(into, name, cmp.Or(os.Getenv(variable), usual), usage+" (or "+variable+")")
	}
	text(&c.address, "address", "TEMPORAL_ADDRESS", client.DefaultHostPort, "Temporal's `HOST:PORT`")
	text(&c.namespace, "namespace", "TEMPORAL_NAMESPACE", client.DefaultNamespace, "Temporal's namespace, by `NAME`")
	flags.BoolVar(&c.useTLS, "tls", false, "use TLS, as the flags below and "+keyVariable+" do too")
	text(&c.cert, "tls-cert-path", "TEMPORAL_TLS_CLIENT_CERT_PATH", "", "the PEM `FILE` with this worker's certificate")
	text(&c.key, "tls-key-path", "TEMPORAL_TLS_CLIENT_KEY_PATH", "", "the PEM `FILE` with its private key")
	text(&c.ca, "tls-ca-path", "TEMPORAL_TLS_SERVER_CA_CERT_PATH", "", "trust the authorities in this PEM `FILE`, in place of the system's")
	text(&c.serverName, "tls-server-name", "TEMPORAL_TLS_SERVER_NAME", "", "expect this `NAME` in the server's certificate")
}

func (c *connection) options(apiKey string) (client.Options, error) {
	options := client.Options{
		HostPort: c.address, Namespace: c.namespace,
		Logger: temporalLog{say: say},
	}
	if !c.useTLS && c.cert+c.key+c.ca+c.serverName+apiKey == "" {
		return options, nil
	}
	config := &tls.Config{ServerName: c.serverName, MinVersion: tls.VersionTLS12}
	if c.cert+c.key != "" {
		pair, err := tls.LoadX509KeyPair(c.cert, c.key)
		if err != nil {
			return options, usageError(fmt.Sprintf("--tls-cert-path and --tls-key-path must name a certificate and its key: %v", err))
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if c.ca != "" {
		data, err := os.ReadFile(c.ca)
		if config.RootCAs = x509.NewCertPool(); err != nil || !config.RootCAs.AppendCertsFromPEM(data) {
			return options, usageError("--tls-ca-path: " + c.ca + " cannot be read, or has no certificate in PEM form")
		}
	}
	if options.ConnectionOptions.TLS = config; apiKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(apiKey)
	}
	return options, nil
}

// apiKey is taken out of the environment at the start, so that no process of a run inherits it.
var apiKey string

func (c *connection) dial(ctx context.Context) (client.Client, error) {
	options, err := c.options(apiKey)
	if err != nil {
		return nil, err
	}
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("there is no answer from Temporal at %s; check --address and the TLS flags: %w", c.address, err)
	}
	return temporal, nil
}
