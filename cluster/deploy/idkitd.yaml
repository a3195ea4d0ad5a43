# A sample for: idkitd --config idkitd.yaml
# Each key but generators is also a flag. Paths start at this file's folder.

listen: 127.0.0.1:8080

# For a fleet. To keep a password out of this file, set IDKIT_STORE instead.
# store: etcd://etcd-0:2379,etcd-1:2379,etcd-2:2379
# token-file: tokens
# tls-cert: tls.crt
# tls-key: tls.key
# mask-key-file: mask-keys

generators:
  # The default generator. Twitter's epoch of 2010 runs out in 2080; one of your own
  # gives the full 69 years. Choose it before the first start: a change could
  # repeat IDs, and is refused.
  snowflake: snowflake:epoch=2026-01-01

  users: typeid:prefix=user
  orders: segment:first=1000000
  # After a failover, wait for an operator rather than jump ahead.
  invoices: ticket:margin=refuse

  # A private generator serves masked IDs, and needs mask-key-file.
  # links:
  #   spec: uuidv7
  #   private: true
