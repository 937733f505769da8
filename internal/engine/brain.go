package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain"
	"github.com/brainsyncd/brainsyncd/internal/brain/methodology"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

// The operations on a project's brain.
var (
	BrainPropose = define("brain.propose", (*Engine).BrainPropose).repeatable()
	BrainCreate  = define("brain.create", (*Engine).BrainCreate).repeatable()
	BrainUpdate  = define("brain.update", (*Engine).BrainUpdate).repeatable()
	BrainStop    = define("brain.stop", (*Engine).BrainStop).repeatable()
)

// BrainRequest holds the user's choices. What is "" stays as it is, or takes its default.
type BrainRequest struct {
	Name        string `json:"name,omitempty"`
	Folder      string `json:"folder,omitempty"` // from the vault's root, or absolute
	Vault       string `json:"vault,omitempty"`  // absolute
	Description string `json:"description,omitempty"`
	Method      string `json:"methodology,omitempty"`
}

// BrainResult says where a brain is, and what was written there.
type BrainResult struct {
	Name       string             `json:"name"`
	Vault      string             `json:"vault"`
	Folder     string             `json:"folder"`
	Method     methodology.Method `json:"methodology,omitempty"`
	Registered bool               `json:"registered"`
	Daemon     bool               `json:"daemon_running"`
	Written
}

var errNoBrain = errors.New("this project has no brain in the vault; `brainsyncd brain create` starts one")

func brainKey(projectID string) string { return projectID + "/brain" }

// loadBrain returns a brain without a name if none was ever created.
func (e *Engine) loadBrain(projectID string) (b brain.Brain, err error) {
	_, err = e.store.Table(decisionsTable).Load(brainKey(projectID), &b)
	return b, err
}

func (j *job) saveBrain(b *brain.Brain) error {
	if j.call.DryRun {
		return nil
	}
	return j.store.Table(decisionsTable).Save(brainKey(j.project.ID), b)
}

// brainVault is the vault that holds a brain, or why nothing can be written there.
func (j *job) brainVault(b *brain.Brain) (string, error) {
	switch root := cmp.Or(b.Vault, j.vault()); {
	case j.project.Private:
		return "", fmt.Errorf("%s is private, which keeps it out of the vault; `brainsyncd add --private=false` changes that", j.project.Name)
	case root == "":
		return "", errors.New("no vault is set; give one with `brain create --vault DIR`, or run `brainsyncd vault use DIR`")
	case !vault.Exists(root):
		return "", fmt.Errorf("the vault %s is missing", root)
	default:
		return root, nil
	}
}

// choose applies a request to the project's brain, and checks the outcome.
func (j *job) choose(request BrainRequest) (*brain.Brain, error) {
	b, err := j.loadBrain(j.project.ID)
	if err != nil {
		return nil, err
	}
	if name := markdown.OneLine(request.Name); name != "" && name != b.Name {
		b.Name, b.Folder = name, ""
	}
	b.Name, b.Vault, b.Stopped = cmp.Or(b.Name, j.project.Name), cmp.Or(request.Vault, b.Vault), false
	b.Description, b.Created = cmp.Or(redact.String(markdown.OneLine(request.Description)), b.Description), cmp.Or(b.Created, j.now.Truncate(0))
	if request.Method != "" {
		if b.Method, err = methodology.Parse(request.Method); err != nil {
			return nil, Usagef("%v", err)
		}
	}
	root, err := j.brainVault(&b)
	if err != nil {
		return nil, err
	}
	folder := request.Folder
	if below, inside := project.Below(project.Resolve(root), project.Resolve(folder)); filepath.IsAbs(folder) && inside && below != "" {
		folder = below
	}
	if b.Folder, err = brain.CleanFolder(cmp.Or(folder, b.Folder, brain.FolderFor(b.Name))); err != nil {
		return nil, Usagef("%v", err)
	}
	return &b, j.checkFolderIsFree(root, b.Folder)
}

// checkFolderIsFree keeps two projects from withdrawing each other's blocks.
func (j *job) checkFolderIsFree(root, folder string) error {
	projects, err := j.Projects()
	if err != nil {
		return err
	}
	for _, p := range projects {
		other, err := j.loadBrain(p.ID)
		if err != nil {
			return err
		}
		ours, theirs := strings.ToLower(folder)+"/", strings.ToLower(other.Folder)+"/"
		if p.ID != j.project.ID && other.Name != "" && cmp.Or(other.Vault, j.vault()) == root && (strings.HasPrefix(ours, theirs) || strings.HasPrefix(theirs, ours)) {
			return fmt.Errorf("%s holds the brain of %s; choose another with --name or --path", other.Folder, p.Name)
		}
	}
	return nil
}

func (j *job) brainResult(b *brain.Brain) BrainResult {
	return BrainResult{b.Name, cmp.Or(b.Vault, j.vault()), b.Folder, b.Method, j.registered, j.host != nil, j.written()}
}

// BrainPropose says where BrainCreate would put the brain, and changes nothing.
func (e *Engine) BrainPropose(ctx context.Context, call Call, request BrainRequest) (BrainResult, error) {
	j, err := e.begin(ctx, call, anyProject)
	if err != nil {
		return BrainResult{}, err
	}
	defer j.end()
	b, err := j.choose(request)
	if err != nil {
		return BrainResult{}, err
	}
	return j.brainResult(b), nil
}

// BrainCreate records the user's choices and writes the brain, with any of its files that were deleted.
func (e *Engine) BrainCreate(ctx context.Context, call Call, request BrainRequest) (BrainResult, error) {
	j, err := e.begin(ctx, call, access(call.DryRun))
	if err != nil {
		return BrainResult{}, err
	}
	defer j.end()
	b, err := j.choose(request)
	if err != nil {
		return BrainResult{}, err
	}
	j.catchUp()
	return j.writeBrain(b, "brain create", true)
}

// BrainUpdate brings the brain up to date. Of the request it heeds the method and the description.
func (e *Engine) BrainUpdate(ctx context.Context, call Call, request BrainRequest) (BrainResult, error) {
	j, err := e.beginWithBrain(ctx, call)
	if err != nil {
		return BrainResult{}, err
	}
	defer j.end()
	b, err := j.choose(BrainRequest{Method: request.Method, Description: request.Description})
	if err != nil {
		return BrainResult{}, err
	}
	j.catchUp()
	return j.writeBrain(b, "brain update", false)
}

// BrainStop ends the updates. The files stay, and so do the numbers for a later create.
func (e *Engine) BrainStop(ctx context.Context, call Call, _ None) (BrainResult, error) {
	j, err := e.beginWithBrain(ctx, call)
	if err != nil {
		return BrainResult{}, err
	}
	defer j.end()
	b, err := j.loadBrain(j.project.ID)
	if err != nil {
		return BrainResult{}, err
	}
	b.Stopped = true
	return j.brainResult(&b), j.saveBrain(&b)
}

func (e *Engine) beginWithBrain(ctx context.Context, call Call) (*job, error) {
	j, err := e.begin(ctx, call, anyProject)
	if err != nil {
		return nil, err
	}
	if b, err := j.loadBrain(j.project.ID); err != nil || b.Name == "" || b.Stopped || !j.registered {
		j.end()
		return nil, cmp.Or(err, errNoBrain)
	}
	return j, nil
}

// tendBrain is the update that nobody asks for. A merge or a rebase under way puts it off.
func (j *job) tendBrain() error {
	b, err := j.loadBrain(j.project.ID)
	if err != nil || b.Name == "" || b.Stopped || j.project.Private || cmp.Or(b.Vault, j.vault()) == "" {
		return err
	}
	if busy, err := j.midOperation(); err != nil || busy {
		return err
	}
	_, err = j.writeBrain(&b, "brain update", false)
	return err
}
