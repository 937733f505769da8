//go:build cgo

#include <time.h>

#include "flatten.h"

// The part of tree-sitter's public C interface that is used here. The Go
// binding links the library, but cgo cannot include another module's header.
typedef struct { uint32_t row, column; } TSPoint;
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
typedef struct {
  void *payload;
  const char *(*read)(void *, uint32_t, TSPoint, uint32_t *);
  int encoding;
  void *decode;
} TSInput;
typedef struct { void *payload; uint32_t offset; bool has_error; } TSParseState;
typedef struct { void *payload; bool (*progress)(TSParseState *); } TSParseOptions;

void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void *ts_parser_parse_with_options(void *, const void *, TSInput, TSParseOptions);
TSNode ts_tree_root_node(const void *);
uint32_t ts_node_descendant_count(TSNode), ts_node_named_child_count(TSNode),
    ts_node_start_byte(TSNode), ts_node_end_byte(TSNode);
TSPoint ts_node_start_point(TSNode);
uint16_t ts_node_symbol(TSNode);
bool ts_node_is_named(TSNode), ts_node_has_error(TSNode), ts_node_is_error(TSNode), ts_node_is_missing(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *), ts_tree_cursor_goto_next_sibling(TSTreeCursor *),
    ts_tree_cursor_goto_parent(TSTreeCursor *);

// MAX_DEPTH bounds the recursion here and in the Go code that reads the tree.
enum { MAX_DEPTH = 400, MAX_CPU_SECONDS = 5 };

typedef struct {
  const char *source;
  uint32_t length, checks;
  time_t deadline;
} Job;

static const char *read_source(void *payload, uint32_t offset, TSPoint point, uint32_t *count) {
  Job *job = payload;
  (void)point;
  *count = offset < job->length ? job->length - offset : 0;
  return *count ? job->source + offset : "";
}

static time_t cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec;
}

static bool give_up(TSParseState *state) {
  Job *job = state->payload;
  if (++job->checks % 64 == 0) {
    if (!job->deadline) job->deadline = cpu_seconds() + MAX_CPU_SECONDS;
    if (cpu_seconds() > job->deadline) return true;
  }
  return arena_full();
}

static void visit(TSTreeCursor *cursor, Flat *flat, bool seek_error, int depth) {
  TSNode node = ts_tree_cursor_current_node(cursor);
  if (seek_error && !flat->error_line && (ts_node_is_error(node) || ts_node_is_missing(node))) {
    flat->error_line = ts_node_start_point(node).row + 1;
    flat->error_at = ts_node_start_byte(node);
  }
  if (!ts_node_is_named(node)) return;
  Record *record = &flat->records[flat->count++];
  *record = (Record){
      .start = ts_node_start_byte(node),
      .end = ts_node_end_byte(node),
      .row = ts_node_start_point(node).row,
      .kind = ts_node_symbol(node),
      .field = ts_tree_cursor_current_field_id(cursor),
  };
  if (depth < MAX_DEPTH && (seek_error || ts_node_named_child_count(node)) && ts_tree_cursor_goto_first_child(cursor)) {
    do visit(cursor, flat, seek_error, depth + 1);
    while (ts_tree_cursor_goto_next_sibling(cursor));
    ts_tree_cursor_goto_parent(cursor);
  }
  record->after = flat->count;
}

Flat flatten(Arena *arena, const void *language, const char *source, uint32_t length) {
  arena_enter(arena);
  Job job = {source, length, 0, 0};
  Flat flat = {0};
  void *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  void *tree = ts_parser_parse_with_options(parser, NULL, (TSInput){&job, read_source, 0, NULL}, (TSParseOptions){&job, give_up});
  ts_parser_delete(parser); // a grammar's scanner holds memory from malloc
  if (tree) {
    TSNode root = ts_tree_root_node(tree);
    TSTreeCursor cursor = ts_tree_cursor_new(root);
    flat.records = arena_alloc(ts_node_descendant_count(root) * sizeof(Record));
    visit(&cursor, &flat, ts_node_has_error(root), 0);
  }
  return flat;
}
