package server

import (
	_ "embed"
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

// descriptors holds our .proto files with their comments, which generated code leaves out.
//
//go:generate go tool -modfile=../internal/tools/buf.mod buf build .. --as-file-descriptor-set -o descriptors.binpb
//go:embed descriptors.binpb
var descriptors []byte

var ownFiles = sync.OnceValue(func() *protoregistry.Files {
	var set descriptorpb.FileDescriptorSet
	if err := proto.Unmarshal(descriptors, &set); err != nil {
		panic(err)
	}
	files, err := protodesc.NewFiles(&set)
	if err != nil {
		panic(err)
	}
	return files
})

// commentedFiles gives reflection our own files, and otherwise those that the program has linked.
type commentedFiles struct{}

func (commentedFiles) FindFileByPath(path string) (protoreflect.FileDescriptor, error) {
	if file, err := ownFiles().FindFileByPath(path); err == nil {
		return file, nil
	}
	return protoregistry.GlobalFiles.FindFileByPath(path)
}

func (commentedFiles) FindDescriptorByName(name protoreflect.FullName) (protoreflect.Descriptor, error) {
	if descriptor, err := ownFiles().FindDescriptorByName(name); err == nil {
		return descriptor, nil
	}
	return protoregistry.GlobalFiles.FindDescriptorByName(name)
}
