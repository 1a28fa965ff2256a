package builder

import (
	"context"

	"clhost/abi"
	"clhost/host/sandbox"
)

// farmFirst compiles on a farm, and locally when that cannot answer.
type farmFirst struct{ farm, local sandbox.Compiler }

func (c farmFirst) Compile(ctx context.Context, request *abi.Request, include sandbox.Include) (*abi.Reply, error) {
	reply, farmErr := c.farm.Compile(ctx, request, include)
	if farmErr == nil {
		return reply, nil
	}
	reply, err := c.local.Compile(ctx, request, include)
	if err == nil {
		reply.Log += "note: compiled locally; " + farmErr.Error() + "\n"
	}
	return reply, err
}
