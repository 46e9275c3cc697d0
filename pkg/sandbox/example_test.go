package sandbox_test

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func Example() {
	project, _ := os.MkdirTemp("", "project")
	defer os.RemoveAll(project)
	_ = os.WriteFile(filepath.Join(project, "notes.txt"), []byte("hello"), 0o644)

	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: project}}})
	if err != nil {
		log.Panic(err)
	}
	for _, path := range []string{"notes.txt", ".env", "../elsewhere"} {
		content, err := box.ReadFile(path)
		if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
			fmt.Println(path, "is refused; a secret:", refusal.Reason == sandbox.Secret)
		} else {
			fmt.Println(path, "says", string(content))
		}
	}
	// Output:
	// notes.txt says hello
	// .env is refused; a secret: true
	// ../elsewhere is refused; a secret: false
}

func ExampleSandbox_WriteFile() {
	project, _ := os.MkdirTemp("", "project")
	defer os.RemoveAll(project)
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: project}}, Protect: []string{"LICENSE"}})
	if err != nil {
		log.Panic(err)
	}

	if err := box.WriteFile("todo.md", []byte("milk"), 0o644); err != nil {
		log.Panic(err)
	}
	content, _ := box.ReadFile("todo.md")
	fmt.Println(string(content))

	err = box.WriteFile("LICENSE", nil, 0o644)
	fmt.Println("LICENSE is refused:", errors.Is(err, fs.ErrPermission))
	// Output:
	// milk
	// LICENSE is refused: true
}

// Whatever takes an [fs.FS] works under the policy. Here the walk never meets .env.
func ExampleSandbox_FS() {
	project, _ := os.MkdirTemp("", "project")
	defer os.RemoveAll(project)
	_ = os.Mkdir(filepath.Join(project, "docs"), 0o755)
	for _, name := range []string{".env", "docs/guide.md", "main.go"} {
		_ = os.WriteFile(filepath.Join(project, name), nil, 0o644)
	}
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: project}}})
	if err != nil {
		log.Panic(err)
	}

	err = fs.WalkDir(box.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		fmt.Println(path)
		return err
	})
	if err != nil {
		log.Panic(err)
	}
	// Output:
	// .
	// docs
	// docs/guide.md
	// main.go
}

// A path is resolved once. From then on, everything goes through its folder's handle.
func ExampleSandbox_Resolve() {
	project, _ := os.MkdirTemp("", "project")
	defer os.RemoveAll(project)
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: project}}})
	if err != nil {
		log.Panic(err)
	}

	entry, err := box.Resolve("docs/new.md", sandbox.Write)
	if err != nil {
		log.Panic(err)
	}
	defer entry.Close()
	if _, err := entry.MakeParents(); err != nil {
		log.Panic(err)
	}
	dir, _ := entry.Parent()
	file, err := dir.Create(entry.Name(), 0o644)
	if err != nil {
		log.Panic(err)
	}
	defer file.Close()

	listing, _ := dir.List()
	fmt.Println(listing.Entries[0].Name)
	// Output: new.md
}
