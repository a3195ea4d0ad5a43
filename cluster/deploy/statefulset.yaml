# Three replicas on one store. Nodes are leased, so the pods need no volume; the
# StatefulSet only gives each a name for package remote, such as idkitd-0.idkitd.
# If a mesh encrypts the traffic, use --plain-http in place of the certificate.
# First:
#   kubectl create secret tls idkitd-tls --cert=tls.crt --key=tls.key
#   kubectl create secret generic idkitd --from-file=tokens \
#     --from-literal=store=etcd://etcd-0.etcd:2379,etcd-1.etcd:2379,etcd-2.etcd:2379
# Then create the counters once, by hand, as docs/operations.md shows.
apiVersion: v1
kind: Service
metadata:
  name: idkitd
spec:
  clusterIP: None
  selector: {app: idkitd}
  ports:
    - {name: https, port: 8080}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: idkitd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: idkitd}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: idkitd
spec:
  serviceName: idkitd
  replicas: 3
  podManagementPolicy: Parallel
  # A new replica's window takes this long to grow to its full 30 s.
  minReadySeconds: 30
  selector:
    matchLabels: {app: idkitd}
  template:
    metadata:
      labels: {app: idkitd}
    spec:
      # The drain delay, the longest request, and the release of the lease.
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: idkitd
          image: idkitd # built from the Dockerfile, and pushed to a registry of yours
          args:
            - --listen=:8080
            - --token-file=/etc/idkitd/tokens
            - --tls-cert=/etc/idkitd-tls/tls.crt
            - --tls-key=/etc/idkitd-tls/tls.key
            - --drain-delay=5s
            - --log-format=json
          env:
            - name: IDKIT_STORE
              valueFrom:
                secretKeyRef: {name: idkitd, key: store}
          ports:
            - {name: https, containerPort: 8080}
          readinessProbe:
            httpGet: {path: /readyz, port: https, scheme: HTTPS}
            periodSeconds: 2
          livenessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            initialDelaySeconds: 15
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tokens, mountPath: /etc/idkitd, readOnly: true}
            - {name: tls, mountPath: /etc/idkitd-tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: idkitd-tls, defaultMode: 0440}
        - name: tokens
          secret:
            secretName: idkitd
            defaultMode: 0440
            items:
              - {key: tokens, path: tokens}
