package mcp

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastAnswers is how long requests may still take once the input has ended.
const lastAnswers = 10 * time.Second

// finishing holds back the end of the input until the requests before it are
// answered. The SDK would cancel them, and so lose a session's last note.
type finishing struct{ sdk.Transport }

func (t finishing) Connect(ctx context.Context) (sdk.Connection, error) {
	conn, err := t.Transport.Connect(ctx)
	return &finishingConn{Connection: conn}, err
}

type finishingConn struct {
	sdk.Connection
	open     sync.Map // of request ids
	answered sync.WaitGroup
}

func (c *finishingConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	// A subscription is answered only when it ends.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && !strings.HasPrefix(request.Method, "subscriptions/") {
		if _, known := c.open.LoadOrStore(request.ID, true); !known {
			c.answered.Add(1)
		}
	}
	if err != nil {
		waiting, done := context.WithTimeout(ctx, lastAnswers)
		go func() { c.answered.Wait(); done() }()
		<-waiting.Done()
	}
	return message, err
}

func (c *finishingConn) Write(ctx context.Context, message jsonrpc.Message) error {
	err := c.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		if _, known := c.open.LoadAndDelete(response.ID); known {
			c.answered.Done()
		}
	}
	return err
}
