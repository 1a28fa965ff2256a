package cl

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestDefaultGroupSize(t *testing.T) {
	for global, want := range map[Vec3]Vec3{
		{1 << 20, 1, 1}: {256, 1, 1},
		{1920, 1080, 1}: {128, 2, 1},
		{1000, 1, 1}:    {250, 1, 1},
		{3, 512, 1}:     {3, 64, 1},
		{7, 5, 3}:       {7, 5, 3},
		{10007, 1, 1}:   {1, 1, 1},
	} {
		assert.Equal(t, want, bestGroup(global, 256, 16, false, false), "%v", global)
	}
	assert.Equal(t, Vec3{256, 1, 1}, bestGroup(Vec3{10007, 1, 1}, 256, 16, true, false))
	assert.Equal(t, Vec3{20, 12, 1}, bestGroup(Vec3{1920, 1080, 1}, 256, 16, false, true))
}
