#pragma once

static inline long smaller_of(long one, long other)
{
    return one < other ? one : other;
}

static inline long larger_of(long one, long other)
{
    return one > other ? one : other;
}
