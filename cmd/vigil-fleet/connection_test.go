package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// strictTemporal answers only a caller with the right key.
type strictTemporal struct {
	workflowservice.UnimplementedWorkflowServiceServer
}

func (strictTemporal) GetSystemInfo(ctx context.Context, _ *workflowservice.GetSystemInfoRequest) (*workflowservice.GetSystemInfoResponse, error) {
	if !slices.Contains(metadata.ValueFromIncomingContext(ctx, "authorization"), "Bearer dummy-key") {
		return nil, status.Error(codes.PermissionDenied, "wrong key")
	}
	return &workflowservice.GetSystemInfoResponse{}, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAWorkerConnectsWithTLSAndAKey(t *testing.T) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	pair, dir := donor.TLS.Certificates[0], t.TempDir()
	save := func(name, kind string, data []byte) string {
		path := filepath.Join(dir, name)
		return must(path, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: data}), 0o600))
	}
	cert, key := save("cert.pem", "CERTIFICATE", pair.Certificate[0]), save("key.pem", "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(pair.PrivateKey)))
	server := grpc.NewServer(grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{pair}, ClientAuth: tls.RequireAnyClientCert})))
	workflowservice.RegisterWorkflowServiceServer(server, strictTemporal{})
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Stop(); apiKey = "" })

	for _, c := range []struct {
		connection
		apiKey, problem string
	}{
		{connection{cert: cert, key: key, ca: cert}, "dummy-key", ""},
		{connection{cert: cert, key: key, ca: cert}, "another-key", "wrong key"},
		{connection{cert: cert, key: key}, "dummy-key", "certificate"},
		{connection{cert: cert, key: key, ca: cert, serverName: "other.invalid"}, "dummy-key", "other.invalid"},
		{connection{ca: cert}, "dummy-key", "no answer from Temporal"},
		{connection{cert: cert}, "", "--tls-key-path"},
		{connection{ca: key}, "", "no certificate in PEM form"},
	} {
		c.address, apiKey = listener.Addr().String(), c.apiKey
		temporal, err := c.dial(t.Context())
		if err == nil {
			temporal.Close()
		}
		if (err == nil) != (c.problem == "") || (err != nil && !strings.Contains(err.Error(), c.problem)) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestAKeyIsNeverSentWithoutTLS(t *testing.T) {
	if must(new(connection).options("dummy-key")).ConnectionOptions.TLS == nil {
		t.Error("there is no TLS")
	}
}
