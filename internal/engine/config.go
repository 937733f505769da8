package engine

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const vaultKey = "second_brain_path"

// Setting is one key and the value in force.
type Setting struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	Help  string `json:"help"`
}

// ConfigGet is the operation of Engine.ConfigGet.
var ConfigGet = define("config-get", (*Engine).ConfigGet).repeatable()

// ConfigGet returns one setting, or all for "", as they hold in call.Dir.
func (e *Engine) ConfigGet(ctx context.Context, call Call, name string) ([]Setting, error) {
	settings, err := e.Settings()
	if err != nil {
		return nil, err
	}
	keys := config.Keys()
	if name != "" {
		key, err := config.FindKey(name)
		if err != nil {
			return nil, Usagef("%v", err)
		}
		keys = []config.Key{key}
	}
	at, _ := e.registered(ctx, call.Dir) // outside a project, the general values hold
	found := make([]Setting, len(keys))
	for i, key := range keys {
		found[i] = Setting{key.Name, key.Value(settings, e.paths, at.Project.Name), key.Help}
		if key.Name == vaultKey {
			found[i].Value = e.Vault(settings)
		}
	}
	return found, nil
}

// ConfigSetRequest changes one setting.
type ConfigSetRequest struct {
	Key   string `json:"key"`
	Value string `json:"value"`
	// Global sets a per-project key for all projects, even from inside one.
	Global bool `json:"global,omitempty"`
}

// ConfigSetResult says where the value holds.
type ConfigSetResult struct {
	Key     string `json:"key"`
	Value   string `json:"value"`
	Project string `json:"project,omitempty"` // "" for all
	Written
}

// ConfigSet is the operation of Engine.ConfigSet.
var ConfigSet = define("config-set", (*Engine).ConfigSet).repeatable()

// ConfigSet changes a setting, and leaves the rest of the file as it is.
func (e *Engine) ConfigSet(ctx context.Context, call Call, request ConfigSetRequest) (ConfigSetResult, error) {
	result := ConfigSetResult{Key: request.Key, Value: request.Value}
	key, err := config.FindKey(request.Key)
	if err != nil {
		return result, Usagef("%v", err)
	}
	if key.PerProject && !request.Global {
		at, err := e.registered(ctx, call.Dir)
		if err != nil {
			return result, fmt.Errorf("%w, or pass --global to set %s for all projects", err, key.Name)
		}
		result.Project = at.Project.Name
	}
	if path := request.Value; key.Name == vaultKey && path != "" && !strings.ContainsAny(path[:1], "/~$") {
		result.Value = filepath.Join(call.Dir, path)
	}
	if _, err := key.Set(nil, "", result.Value); err != nil {
		return result, Usagef("%v", err)
	}
	j, _ := e.newJob(ctx, call) // a broken value must not keep the user from setting it right
	err = j.setConfig(key, result.Project, result.Value)
	result.Written = j.written()
	return result, err
}

// setConfig writes one setting; the daemon sees the file change.
func (j *job) setConfig(key config.Key, project, value string) error {
	target := writer.InSettings(filepath.Dir(j.paths.Config), filepath.Base(j.paths.Config))
	target.MakeRoot = true
	report, err := j.apply("config set "+key.Name, writer.Edit{Target: target, Change: writer.Rewrite{
		Mode: 0o600,
		Func: func(current string, _ bool) (string, error) {
			changed, err := key.Set([]byte(current), project, value)
			return string(changed), err
		},
	}})
	return cmp.Or(err, report.Missed())
}
