//go:build cgo

// A parse makes many small allocations that all die together. Taking them from
// mapped chunks is faster than malloc, and unmapping the chunks really gives
// the memory back, which a daemon needs.

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "flatten.h"

void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));

enum { CHUNK = 8 << 20, LIMIT = 256 << 20, GRAIN = 16, CLASSES = 64 };

typedef struct Chunk {
  struct Chunk *older;
  size_t size;
} Chunk;

// A Block's size sits just before the address that the caller gets.
typedef struct Block {
  size_t size;
  struct Block *next_free; // the caller's first word
} Block;

struct Arena {
  Chunk *chunk;
  char *next, *end;
  size_t mapped;
  Block *freed[CLASSES]; // small blocks, by size in grains
};

static _Thread_local Arena *current;

static void start_chunk(Arena *arena, Chunk *chunk) {
  arena->chunk = chunk;
  arena->next = (char *)(chunk + 1) + GRAIN - sizeof(size_t);
  arena->end = (char *)chunk + chunk->size;
}

static void grow(Arena *arena, size_t need) {
  size_t size = need + CHUNK;
  Chunk *chunk = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (chunk == MAP_FAILED) abort(); // as tree-sitter's own allocator does
  *chunk = (Chunk){arena->chunk, size};
  arena->mapped += size;
  start_chunk(arena, chunk);
}

static void empty(Arena *arena) {
  Chunk *chunk = arena->chunk;
  while (chunk->older) {
    Chunk *older = chunk->older;
    munmap(chunk, chunk->size);
    chunk = older;
  }
  *arena = (Arena){.mapped = chunk->size};
  start_chunk(arena, chunk);
}

Arena *arena_new(void) {
  Arena *arena = calloc(1, sizeof(Arena));
  if (!arena) abort();
  grow(arena, 0);
  return arena;
}

void arena_delete(Arena *arena) {
  empty(arena);
  munmap(arena->chunk, arena->chunk->size);
  free(arena);
}

void arena_enter(Arena *arena) {
  empty(arena);
  current = arena;
}

int arena_full(void) { return current->mapped > LIMIT; }

void *arena_alloc(size_t size) {
  Arena *arena = current;
  size_t grains = (size + sizeof(size_t) + GRAIN - 1) / GRAIN;
  Block *block = grains < CLASSES ? arena->freed[grains] : NULL;
  if (block) {
    arena->freed[grains] = block->next_free;
    return &block->next_free;
  }
  size = grains * GRAIN;
  if ((size_t)(arena->end - arena->next) < size) grow(arena, size);
  block = (Block *)arena->next;
  arena->next += size;
  block->size = size;
  return &block->next_free;
}

static Block *block_of(void *memory) { return (Block *)((char *)memory - sizeof(size_t)); }

static void arena_free(void *memory) {
  if (!memory) return;
  Block *block = block_of(memory);
  size_t grains = block->size / GRAIN;
  if (grains < CLASSES) {
    block->next_free = current->freed[grains];
    current->freed[grains] = block;
  }
}

static void *arena_calloc(size_t count, size_t size) { return memset(arena_alloc(count * size), 0, count * size); }

static void *arena_realloc(void *memory, size_t size) {
  if (!memory) return arena_alloc(size);
  size_t room = block_of(memory)->size - sizeof(size_t);
  if (size <= room) return memory;
  void *moved = memcpy(arena_alloc(size), memory, room);
  arena_free(memory);
  return moved;
}

// The Go binding sends every allocation through a call into Go; this replaces that.
void use_arenas(void) { ts_set_allocator(arena_alloc, arena_calloc, arena_realloc, arena_free); }
