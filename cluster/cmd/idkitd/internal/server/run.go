package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"
)

const (
	maxHeaderBytes = 16 << 10
	// idleTimeout is above that of common clients and load balancers, so that they
	// close first and never send on a connection that is closing.
	idleTimeout = 2 * time.Minute
)

// Run listens, leases the default generator's node and serves until ctx is done.
// Then it drains, and only after that releases its nodes.
func (s *Server) Run(ctx context.Context) error {
	// It binds first, so that a port in use costs no node.
	listener, err := net.Listen("tcp", s.config.Listen)
	if err != nil {
		return errors.Join(err, s.catalog.Close())
	}
	return s.runOn(ctx, listener)
}

func (s *Server) runOn(ctx context.Context, listener net.Listener) error {
	defer listener.Close()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	err := s.catalog.Start(ctx)
	if err == nil {
		err = s.serveUntil(ctx, listener)
	} else if ctx.Err() != nil {
		err = nil // told to stop while starting
	}
	if closeErr := s.catalog.Close(); closeErr != nil {
		// No ID is at risk, so the stop still counts as clean.
		s.log.Warn("a node was not released, and is free when its window has passed", "error", closeErr)
	}
	if err == nil {
		s.log.Info("stopped")
	}
	return err
}

func (s *Server) serveUntil(ctx context.Context, listener net.Listener) error {
	cfg := s.config
	longestRequest := cfg.ClientTimeout + cfg.RequestTimeout + cfg.ClientTimeout
	connections := limitConnections(listener, min(cfg.MaxConnections, spareFiles(len(s.catalog.All()))), s.log)
	web := &http.Server{
		Handler: s, ConnState: connections.noteState, ErrorLog: log.New(httpLog{s.log}, "", 0), MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: cfg.ClientTimeout, WriteTimeout: longestRequest, IdleTimeout: idleTimeout,
	}
	defer web.Close()
	secure, tokens := cfg.TLSCert != "", len(s.secrets.Load().Tokens)
	s.log.Info("listening", "addr", listener.Addr().String(), "tls", secure, "tokens", tokens, "shared_store", cfg.Store != "")
	if s.noCounters != nil {
		s.log.Info("serving no counters", "reason", s.noCounters)
	}
	failed := make(chan error, 1)
	go func() {
		if secure {
			web.TLSConfig = &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
				return s.secrets.Load().Certificate, nil
			}}
			failed <- web.ServeTLS(connections, "", "")
		} else {
			failed <- web.Serve(connections)
		}
	}()
	select {
	case err := <-failed:
		return fmt.Errorf("serve: %w", err)
	case <-ctx.Done():
	}

	s.draining.Store(true)
	s.log.Info("draining", "delay", cfg.DrainDelay)
	time.Sleep(cfg.DrainDelay)
	deadline, cancel := context.WithTimeout(context.Background(), longestRequest)
	defer cancel()
	if err := web.Shutdown(deadline); err != nil {
		s.log.Warn("some requests did not end in time", "error", err)
	}
	return nil
}
