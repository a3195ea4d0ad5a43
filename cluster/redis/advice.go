package redis

import (
	"crypto/tls"
	"errors"
	"fmt"
	"strings"

	goredis "github.com/redis/go-redis/v9"
)

// The ACL rules that the store needs, and those that a Cluster needs as well.
const (
	commands        = "+eval +evalsha +info +time +hget +hgetall +hset +hincrby"
	clusterCommands = "+command +cluster|slots +cluster|myid +cluster|keyslot"
)

// explain adds to err what the user can do about it.
func (s *nodeStore) explain(err error) error {
	if err == nil {
		return nil
	}
	if advice := s.advice(err); advice != "" {
		return fmt.Errorf("redis: %w; %s", err, advice)
	}
	return fmt.Errorf("redis: %w", err)
}

func (s *nodeStore) advice(err error) string {
	var untrusted *tls.CertificateVerificationError
	var reply goredis.Error
	switch {
	case errors.As(err, &untrusted):
		return "give the client the server's certificate authority"
	// A recent go-redis wraps a sentinel's reply in an error that says "all sentinels".
	case errors.As(err, &reply) && !strings.Contains(err.Error(), "all sentinels"):
	case s.sentinels != nil:
		return "check the sentinels' addresses and password and the primary's name, and that the servers are up"
	default:
		return "check the address, that the server is up, and that both sides use TLS or neither"
	}

	text := reply.Error()
	switch code, _, _ := strings.Cut(text, " "); {
	case code == "NOAUTH" || code == "WRONGPASS":
		return "check the user and the password"
	// A script's denied command has no code of its own.
	case code == "NOPERM" || strings.Contains(text, "user executing the script") || strings.Contains(text, "ACL failure"):
		if s.cluster != nil {
			return fmt.Sprintf("the user needs the ACL rules ~%s %s %s", s.hash, commands, clusterCommands)
		}
		return fmt.Sprintf("the user needs the ACL rules ~%s %s", s.hash, commands)
	case code == "EVICTION":
		return "set it to noeviction or a volatile policy, or use another server"
	case code == "UNSUPPORTED":
		return "the store's script needs the server's clock and identity, which Redis Cloud, ElastiCache Serverless " +
			"and Dragonfly do not give it; use Redis or Valkey itself, or another kind of store"
	case code == "READONLY":
		return "connect to the primary"
	case code == "OOM":
		return "free some of the server's memory, or raise its maxmemory"
	case code == "MOVED" || code == "CLUSTERED":
		return "connect with a client for a Cluster"
	case strings.Contains(text, "cluster support disabled"):
		return "connect to it as a single server"
	case strings.Contains(text, "unknown command"):
		return "if the server is a sentinel, name the primary that it watches"
	}
	return ""
}
