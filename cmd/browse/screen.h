/*
 * The terminal, through ncurses: lines go out, and keys come in. A line is harmless UTF-8 with the
 * styles of terminal_styles[] and those below. It is cut at the right edge, and loses the colours
 * and the characters that the terminal lacks. There is one screen, for one thread.
 */
#pragma once

#include "base/error.h"
#include "base/text.h"

#define SCREEN_UNDERLINE "\033[4m"
#define CONTROL(letter) ((letter)&0x1f)

/* Backgrounds. Without colours they are all reverse video. */
enum fill {
	FILL_WARM,
	FILL_YELLOW = 2,
	WARM_FILLS = 5,
	FILL_KERNEL = WARM_FILLS,
	FILL_WAIT,
	FILL_MATCH,
	FILL_TITLE,
	FILL_SELECTED,
	FILL_COUNT
};

/* A key is a character of Unicode, or one of these. */
enum key {
	PRESS_NOTHING = 0, /* in the time given; or the terminal has a new size */
	PRESS_ENTER = '\n',
	PRESS_ESCAPE = 0x1b,
	PRESS_BACKSPACE = 0x7f,
	PRESS_UP = 0x110000,
	PRESS_DOWN,
	PRESS_LEFT,
	PRESS_RIGHT,
	PRESS_PAGE_UP,
	PRESS_PAGE_DOWN,
	PRESS_HOME,
	PRESS_END,
	PRESS_BUTTON,
	PRESS_RELEASE,
	PRESS_WHEEL_UP,
	PRESS_WHEEL_DOWN,
	PRESS_HANG_UP /* the terminal is gone */
};

struct press {
	unsigned key;
	unsigned x, y; /* of the mouse */
};

struct screen {
	unsigned columns, rows;
	bool has_colour, has_utf8;
	struct screen_state *state;
};

/* Standard output is the terminal. Nothing is left to end after a failure. */
bool screen_init(struct screen *screen, bool may_colour, struct error *err);
void screen_deinit(struct screen *screen);

void screen_add_fill(struct text *text, enum fill fill);

/* Begins a picture, and brings the size up to date. */
void screen_clear(struct screen *screen);
/* Puts one line of `text` in a row, and returns the next. A bar is reversed from edge to edge. */
const char *screen_put(struct screen *screen, unsigned row, const char *text, bool is_bar);
/* The cursor, if it shows, stands after the last line that was put. */
void screen_show(struct screen *screen, bool shows_cursor);

/* Waits for so many milliseconds, or with -1 for ever. It sees to Ctrl-Z and Ctrl-L itself. */
struct press screen_read(struct screen *screen, int patience);
