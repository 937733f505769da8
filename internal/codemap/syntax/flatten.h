#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// An Arena is the memory of one parse at a time.
typedef struct Arena Arena;

Arena *arena_new(void);
void arena_delete(Arena *arena);
// arena_enter empties the arena and has this thread's tree-sitter calls allocate from it.
void arena_enter(Arena *arena);
// arena_full reports whether this thread's parse has used more than its share.
int arena_full(void);
void *arena_alloc(size_t size);
void use_arenas(void);

// Record mirrors the Go type record.
typedef struct {
  uint32_t start, end, row, after;
  uint16_t kind, field;
  bool folded;
} Record;

// A Flat tree lives in its arena until the next parse. It is empty if the parse was given up.
typedef struct {
  Record *records;
  uint32_t count, error_line, error_at;
} Flat;

Flat flatten(Arena *arena, const void *language, const char *source, uint32_t length);
