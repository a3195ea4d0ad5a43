package storeurl

import (
	"slices"
	"strings"
)

// A Kind is a kind of store, such as PostgreSQL.
type Kind struct {
	Scheme string // what its URLs have before the first colon
	Name   string // the product's name, for messages
	Form   string // a model URL, for help texts

	Shared   bool // whether several hosts can use it at once
	Counters bool // whether it holds counters as well as nodes

	alias string // another spelling of Scheme
	// connect takes the text after the scheme's colon, which is never empty.
	connect func(text string) (*Client, error)
	// connectTLS, if set, serves Scheme and alias with an "s" added.
	connectTLS func(text string) (*Client, error)
}

// Kinds returns the table of stores. The help texts, configuration checks and tests
// of idkitd and idkit-nodes all read it, so a new store needs only a row here.
func Kinds() []Kind {
	return []Kind{
		{Scheme: "folder", Name: "a folder of lock files", Form: "folder:PATH", connect: connectFolder},
		{Scheme: "file", Name: "a state file", Form: "file:PATH", connect: connectFile},
		{Scheme: "sqlite", Name: "SQLite", Form: "sqlite:PATH", Counters: true, connect: connectSQLite},
		{
			Scheme: "postgres", alias: "postgresql", Name: "PostgreSQL", Form: "postgres://USER:PASSWORD@HOST:PORT/DATABASE",
			Shared: true, Counters: true, connect: connectPostgres,
		},
		{
			Scheme: "mysql", Name: "MySQL", Form: "mysql://USER:PASSWORD@HOST:PORT/DATABASE",
			Shared: true, Counters: true, connect: connectMySQL,
		},
		{
			Scheme: "etcd", Name: "etcd", Form: "etcd://HOST:PORT[,HOST:PORT...][/ROOT]",
			Shared: true, Counters: true, connect: connectEtcd,
		},
		{
			Scheme: "zookeeper", Name: "ZooKeeper", Form: "zookeeper://HOST:PORT[,HOST:PORT...][/ROOT]",
			Shared: true, Counters: true, connect: connectZooKeeper,
		},
		{Scheme: "kubernetes", Name: "Kubernetes", Form: "kubernetes://[NAMESPACE]", Shared: true, connect: connectKubernetes},
		{
			Scheme: "redis", alias: "valkey", Name: "Redis", Form: "redis://USER:PASSWORD@HOST:PORT[,HOST:PORT...][?sentinel=NAME|cluster=true]",
			Shared: true, connect: connectRedis, connectTLS: connectRedisTLS,
		},
	}
}

// SharedKinds returns the kinds that several hosts can share.
func SharedKinds() []Kind {
	return slices.DeleteFunc(Kinds(), func(k Kind) bool { return !k.Shared })
}

// KindOf returns the kind of store that url names.
func KindOf(url string) (Kind, bool) {
	scheme, rest, _ := strings.Cut(url, ":")
	for _, k := range Kinds() {
		if scheme != "" && rest != "" && (scheme == k.Scheme || scheme == k.alias) {
			return k, true
		}
		if rest != "" && k.connectTLS != nil && (scheme == k.Scheme+"s" || scheme == k.alias+"s") {
			k.connect = k.connectTLS
			return k, true
		}
	}
	return Kind{}, false
}

// Help lists the forms of kinds, one to an indented line.
func Help(kinds []Kind) string {
	var b strings.Builder
	for _, k := range kinds {
		if b.WriteString("  " + k.Form); !k.Counters {
			b.WriteString("  (nodes only)")
		}
		b.WriteByte('\n')
	}
	return b.String()
}
