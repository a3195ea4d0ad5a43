# Replicas that lease their nodes from the Kubernetes API, so they need no other store
# and can be autoscaled. They serve no segments or tickets; statefulset.yaml does.
# If a mesh encrypts the traffic, use --plain-http in place of the certificate.
# First:
#   kubectl create secret tls idkitd-tls --cert=tls.crt --key=tls.key
#   kubectl create secret generic idkitd --from-file=tokens
#   kubectl apply -f rbac.yaml
apiVersion: v1
kind: Service
metadata:
  name: idkitd
spec:
  selector: {app: idkitd}
  ports:
    - {name: https, port: 8080}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: idkitd
spec:
  replicas: 3
  selector:
    matchLabels: {app: idkitd}
  template:
    metadata:
      labels: {app: idkitd}
    spec:
      serviceAccountName: idkit
      # The drain delay, the longest request, and the release of the lease.
      terminationGracePeriodSeconds: 45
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
            - --store=kubernetes:// # the pod's own namespace
            - --token-file=/etc/idkitd/tokens
            - --tls-cert=/etc/idkitd-tls/tls.crt
            - --tls-key=/etc/idkitd-tls/tls.key
            - --drain-delay=5s
            - --log-format=json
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
          secret: {secretName: idkitd, defaultMode: 0440}
