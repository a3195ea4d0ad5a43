package storeurl

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/idkit/idkit/cluster/kubernetes"
	"github.com/idkit/idkit/worker"
)

func connectKubernetes(text string) (*Client, error) {
	a, err := parseAddress(text)
	if err != nil || len(a.hosts) > 1 || a.user != "" || strings.Trim(a.path, "/") != "" {
		return nil, errors.New("the store's URL is not kubernetes://NAMESPACE; the server and the account come from the pod or from KUBECONFIG")
	}
	if err := a.checkOptions("kubeconfig"); err != nil {
		return nil, err
	}
	var config *rest.Config
	opts := &kubernetes.NodeOptions{Namespace: a.hosts[0]}
	if a.query.Has("kubeconfig") {
		if config, err = readKubeconfig(a.query.Get("kubeconfig"), opts); err != nil {
			return nil, fmt.Errorf("kubeconfig: %w", err)
		}
	}
	store, err := kubernetes.NewNodeStore(config, opts)
	if err != nil {
		return nil, err
	}
	return &Client{nodes: func() (worker.Store, error) { return store, nil }}, nil
}

// readKubeconfig also sets a missing namespace. Unlike kubectl, it never falls back
// on the pod's own cluster.
func readKubeconfig(path string, opts *kubernetes.NodeOptions) (*rest.Config, error) {
	if path == "" {
		return nil, errors.New("the option names no file")
	}
	rules := &clientcmd.ClientConfigLoadingRules{ExplicitPath: path}
	file, err := rules.Load()
	if err != nil {
		return nil, err
	}
	context := clientcmd.NewNonInteractiveClientConfig(*file, "", &clientcmd.ConfigOverrides{}, rules)
	if opts.Namespace == "" {
		if opts.Namespace, _, err = context.Namespace(); err != nil {
			return nil, err
		}
	}
	return context.ClientConfig()
}
