CREATE TABLE idkit_nodes (
  namespace VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  name VARCHAR(64) CHARACTER SET ascii COLLATE ascii_bin NOT NULL,
  format INTEGER NOT NULL,
  version BIGINT NOT NULL,
  held_until BIGINT NOT NULL,
  record TEXT CHARACTER SET utf8mb4 NOT NULL,
  PRIMARY KEY (namespace, name)
) ENGINE=InnoDB;
INSERT INTO idkit_nodes VALUES
  ('default', 'layout', 1, 1, 0, '{"format":1,"layout":"epoch=2010-11-04T01:42:54.657Z,tick=1ms,layout=time41+datacenter5+worker5+sequence12"}'),
  ('layout-079e0d223d86', 'layout', 1, 1, 0, '{"format":1,"layout":"epoch=2010-11-04T01:42:54.657Z,tick=1ms,layout=time41+datacenter5+worker5+sequence12"}'),
  ('layout-079e0d223d86', '0', 1, 41, 3350289630250, '{"format":1,"token":"J5QW2ZK7M4XNB3TYC6VDRH2LPA","mark":"2076-03-01T12:00:03.25Z","from":"2076-03-01T11:00:00Z","spent":[{"after":"2026-01-01T00:00:00Z","until":"2026-02-01T00:00:00Z"}],"holder":{"host":"web-0","pid":4242,"datacenter":"eu-west","since":"2076-03-01T11:00:00.25Z","renewed":"2076-03-01T12:00:00.25Z","expires":"2076-03-01T12:00:30.25Z"}}'),
  ('layout-079e0d223d86', '1', 1, 7, 0, '{"format":1,"token":"C6VDRH2LPAJ5QW2ZK7M4XNB3TY","mark":"2020-01-01T00:00:05Z","from":"2020-01-01T00:00:00Z","holder":{"host":"web-1","pid":1,"since":"2020-01-01T00:00:00.25Z","expires":"2020-01-01T00:00:05.5Z"},"released":true}'),
  ('layout-079e0d223d86', '1023', 1, 1, 0, '{"format":1,"token":"XNB3TYC6VDRH2LPAJ5QW2ZK7M4","mark":"0001-01-01T00:00:00Z","job":"orders"}');
