package kubernetes

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/idkit/idkit/worker"
)

// This file maps an entry to a Lease object. Stored objects use the label and the annotations
// below, so their names must never change.
const (
	namespaceLabel      = "idkit/namespace-hash"
	formatAnnotation    = "idkit/format"
	namespaceAnnotation = "idkit/namespace"
	keyAnnotation       = "idkit/key"
	versionAnnotation   = "idkit/version"
	dataAnnotation      = "idkit/data"

	storedFormat = "1"
)

// leaseName returns the name of an entry's Lease object. The name shows the namespace and the
// key, but only the hash at its end keeps entries apart: an object's name cannot hold an
// underscore, and a dash does not show where the namespace ends.
func leaseName(namespace, key string) string {
	return strings.ReplaceAll("idkit-"+namespace+"-"+key, "_", "-") + "-" + hash(namespace+"/"+key)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

// A selector is a query parameter that narrows a list.
type selector struct{ parameter, value string }

func named(namespace, key string) selector {
	return selector{"fieldSelector", "metadata.name=" + leaseName(namespace, key)}
}

func inNamespace(namespace string) selector {
	return selector{"labelSelector", namespaceLabel + "=" + hash(namespace)}
}

// entryOf reads a Lease that the server listed at the given date.
func entryOf(lease *coordinationv1.Lease, date time.Time) (worker.Entry, error) {
	notes := lease.Annotations
	if format := notes[formatAnnotation]; format != storedFormat && format != "" {
		return worker.Entry{}, fmt.Errorf("kubernetes: the Lease %s has format %.20q, from a later release", lease.Name, format)
	}
	if lease.Name != leaseName(notes[namespaceAnnotation], notes[keyAnnotation]) {
		return worker.Entry{}, fmt.Errorf("kubernetes: %w: the annotations %s and %s of the Lease %s do not match its name; put them back",
			worker.ErrDamaged, namespaceAnnotation, keyAnnotation, lease.Name)
	}
	version, _ := strconv.ParseUint(notes[versionAnnotation], 10, 64)
	if version == 0 { // not a number
		// With no data, package worker reports the node as damaged, and can replace its record.
		return worker.Entry{Key: notes[keyAnnotation], Version: 1}, nil
	}
	entry := worker.Entry{Key: notes[keyAnnotation], Version: version, Data: notes[dataAnnotation]}
	if renewed, seconds := lease.Spec.RenewTime, lease.Spec.LeaseDurationSeconds; renewed != nil && seconds != nil {
		// Both dates are rounded down, so the hold lasts through its final second.
		entry.Held = !date.After(renewed.Add(time.Duration(*seconds) * time.Second))
	}
	return entry, nil
}

// apply makes the change in lease. It keeps the labels and annotations that other programs
// have added, but removes any owner, whose deletion would take the Lease with it.
func apply(lease *coordinationv1.Lease, c worker.Change, host string, date time.Time) {
	lease.OwnerReferences = nil
	metav1.SetMetaDataLabel(&lease.ObjectMeta, namespaceLabel, hash(c.Namespace))
	for name, value := range map[string]string{
		formatAnnotation: storedFormat, namespaceAnnotation: c.Namespace, keyAnnotation: c.Key,
		versionAnnotation: strconv.FormatUint(c.Version+1, 10), dataAnnotation: c.Data,
	} {
		metav1.SetMetaDataAnnotation(&lease.ObjectMeta, name, value)
	}
	lease.Spec = coordinationv1.LeaseSpec{}
	if c.Hold > 0 {
		seconds := int32(min(math.Ceil(c.Hold.Seconds()), math.MaxInt32))
		lease.Spec = coordinationv1.LeaseSpec{HolderIdentity: &host, LeaseDurationSeconds: &seconds, RenewTime: &metav1.MicroTime{Time: date}}
	}
}
