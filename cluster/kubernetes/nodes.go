package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/idkit/idkit/worker"
)

// NodeOptions configure [NewNodeStore]. nil means the defaults.
type NodeOptions struct {
	_ [0]func() // no unkeyed literals and no ==, so that any field can be added

	// Namespace is the Kubernetes namespace of the Lease objects. Generators are
	// kept apart only if they use the same one. The default is the pod's own, or
	// that of the kubeconfig's current context.
	Namespace string
}

// NewNodeStore returns a store for package worker. It does not contact the server.
//
// A nil config stands for the one that kubectl would use: $KUBECONFIG, else
// ~/.kube/config, else the pod's service account. The config's rate limit does not
// apply, since a lease must not wait behind other requests.
func NewNodeStore(config *rest.Config, opts *NodeOptions) (worker.Store, error) {
	ambient := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{})
	var err error
	if config == nil {
		if config, err = ambient.ClientConfig(); clientcmd.IsEmptyConfig(err) {
			return nil, errNoConfig
		} else if err != nil {
			return nil, fmt.Errorf("kubernetes: read the kubeconfig: %w", err)
		}
	}
	namespace := cmp.Or(opts, &NodeOptions{}).Namespace
	if namespace == "" {
		if namespace, _, err = ambient.Namespace(); err != nil {
			return nil, fmt.Errorf("kubernetes: cannot tell the namespace, so set NodeOptions.Namespace: %w", err)
		}
	}
	if len(validation.IsDNS1123Label(namespace)) > 0 {
		return nil, errors.New("kubernetes: a namespace is 1 to 63 of a-z, 0-9 and -, and has no - at either end")
	}
	api, err := newLeaseAPI(config, namespace)
	if err != nil {
		return nil, fmt.Errorf("kubernetes: %w", err)
	}
	host, _ := os.Hostname() // the name is only shown to operators, so it may be empty
	return &nodeStore{api: api, host: host}, nil
}

var errNoConfig = errors.New("kubernetes: found no configuration: set KUBECONFIG to a file that exists " +
	"or, in a pod, set automountServiceAccountToken to true")

type nodeStore struct {
	api  *leaseAPI
	host string
}

func (s *nodeStore) Read(ctx context.Context, q worker.Query) (worker.Snapshot, error) {
	filter := inNamespace(q.Namespace)
	if q.Key != "" {
		filter = named(q.Namespace, q.Key)
	}
	found, err := s.api.list(ctx, filter)
	if err != nil {
		return worker.Snapshot{}, err
	}
	snapshot := worker.Snapshot{Now: found.date.Add(dateResolution / 2), CostlyWrites: true}
	// The revision falls when the cluster's etcd is restored from a backup. An API
	// server that does not give a number is not checked.
	snapshot.Lineage.Revision, _ = strconv.ParseUint(found.ResourceVersion, 10, 64)
	for i := range found.Items {
		entry, err := entryOf(&found.Items[i], found.date)
		if err != nil {
			return worker.Snapshot{}, err
		}
		snapshot.Entries = append(snapshot.Entries, entry)
	}
	return snapshot, nil
}

// Write compares the entry's version with the one in the Lease, and has the server compare the
// Lease's resourceVersion. The resourceVersion also changes when somebody adds a label. So
// when the server reports a conflict, Write reads the Lease again to see whether the entry
// itself has changed.
func (s *nodeStore) Write(ctx context.Context, c worker.Change) error {
	for {
		found, err := s.api.list(ctx, named(c.Namespace, c.Key))
		if err != nil {
			return err
		}
		lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: leaseName(c.Namespace, c.Key)}}
		var current worker.Entry
		if len(found.Items) > 0 {
			lease = &found.Items[0]
			if current, err = entryOf(lease, found.date); err != nil {
				return err
			}
		}
		if current.Version != c.Version || c.Previous != "" && c.Previous != current.Data {
			return worker.ErrConflict
		}
		apply(lease, c, s.host, found.date)
		if err := s.api.save(ctx, lease); !apierrors.IsConflict(err) && !apierrors.IsAlreadyExists(err) {
			return err
		}
	}
}

// Namespaces lists the namespaces of package worker, not those of Kubernetes.
func (s *nodeStore) Namespaces(ctx context.Context) ([]string, error) {
	found, err := s.api.list(ctx, selector{"labelSelector", namespaceLabel})
	if err != nil {
		return nil, err
	}
	var names []string
	for _, lease := range found.Items {
		names = append(names, lease.Annotations[namespaceAnnotation])
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
