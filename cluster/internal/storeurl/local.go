package storeurl

import "github.com/idkit/idkit/worker"

func connectFolder(path string) (*Client, error) {
	return &Client{nodes: func() (worker.Store, error) { return worker.NewFolderStore(path), nil }}, nil
}

func connectFile(path string) (*Client, error) {
	return &Client{nodes: func() (worker.Store, error) { return worker.NewFileStore(path), nil }}, nil
}
