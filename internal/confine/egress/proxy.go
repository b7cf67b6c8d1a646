package egress

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"testing/iotest"
)

// proxy serves HTTP's two kinds of proxy request. It goes through the operator's own proxy, if they have one.
func (n *Network) proxy() http.Handler {
	plain := &httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, FlushInterval: -1,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch address := withPort(r.URL); {
		case !n.Allowed.allows(address):
			host, _ := split(address)
			n.refused(host)
			http.Error(w, "vigil: "+host+" is not in [sandbox] network", http.StatusForbidden)
		case r.Method == http.MethodConnect:
			tunnel(r.Context(), w, address)
		default:
			r.Host = r.URL.Host
			plain.ServeHTTP(w, r)
		}
	})
}

func tunnel(ctx context.Context, w http.ResponseWriter, address string) {
	far, err := dial(ctx, address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer near.Close()
	if _, err := io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n"); err == nil {
		join(near, buffered, far)
	}
}

func dial(ctx context.Context, address string) (net.Conn, error) {
	connect := &http.Request{Method: http.MethodConnect, URL: &url.URL{Scheme: "https", Host: address}, Host: address, Header: http.Header{}}
	upstream, err := http.ProxyFromEnvironment(connect)
	switch {
	case err != nil:
		return nil, err
	case upstream == nil:
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	dialer := new(net.Dialer).DialContext
	if upstream.Scheme == "https" {
		dialer = new(tls.Dialer).DialContext
	}
	far, err := dialer(ctx, "tcp", withPort(upstream))
	if err != nil {
		return nil, err
	}
	if password, has := upstream.User.Password(); has {
		connect.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(upstream.User.Username()+":"+password)))
	}
	if err := connect.Write(far); err != nil {
		return nil, errors.Join(err, far.Close())
	}
	// A byte at a time, as what follows the reply is the far side's.
	reply, err := http.ReadResponse(bufio.NewReader(iotest.OneByteReader(far)), connect) //nolint:bodyclose // Its body is the tunnel.
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("your own proxy said %s", reply.Status)
	}
	if err != nil {
		return nil, errors.Join(err, far.Close())
	}
	return far, nil
}
