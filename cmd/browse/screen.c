#include "cmd/browse/screen.h"

#include <curses.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>
#include <wchar.h>

#include "base/utf8.h"
#include "cmd/emergency.h"

/* The numbers in a style. */
enum { SGR_BOLD = 1, SGR_DIM = 2, SGR_UNDERLINE = 4, SGR_INK = 30, SGR_FILL = 100, INKS = 8 };
enum { ESCAPE_DELAY_MS = 20 };

struct screen_state {
	SCREEN *curses;
	FILE *keyboard;
	struct text undoing;
	struct terminal_remedy remedy;
};

static void choose_colours(void)
{
	static const short of_256[FILL_COUNT] = {
		209, 215, 221, 216, 222, 151, 153, 213, 110, 231
	};
	static const short of_8[FILL_COUNT] = { COLOR_YELLOW, COLOR_RED,     COLOR_YELLOW,
						COLOR_RED,    COLOR_YELLOW,  COLOR_GREEN,
						COLOR_CYAN,   COLOR_MAGENTA, COLOR_CYAN,
						COLOR_WHITE };

	for (int ink = 1; ink < INKS; ink++)
		init_extended_pair(ink, ink, -1);
	for (int fill = 0; fill < FILL_COUNT; fill++)
		init_extended_pair(INKS + fill, COLORS >= 256 ? 16 : COLOR_BLACK,
				   (COLORS >= 256 ? of_256 : of_8)[fill]);
}

/* An emergency ends the program on any thread, where ncurses cannot be called. */
static void prepare_for_emergency(struct screen_state *state)
{
	static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };

	if (has_mouse())
		text_add(&state->undoing, "\033[?1006;1000l");
	for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++)
		text_add(&state->undoing, tigetstr(capabilities[i]) ?: "");
	state->remedy.sequence = text_string(&state->undoing);
	emergency_restore_terminal(&state->remedy);
}

static bool start_curses(struct screen_state *state, struct error *err)
{
	/* The recording may be on standard input. */
	if (!(state->keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re")))
		return error_errno(err, "cannot read keys from /dev/tty") ||
		       error_hint(err, "use 'ptdecode report'");
	tcgetattr(STDOUT_FILENO, &state->remedy.modes);
	if ((state->curses = newterm(NULL, stdout, state->keyboard)) && tigetstr("cup"))
		return true;
	return error_set(
		err, ERROR_UNSUPPORTED,
		"cannot draw on a terminal of the type '%s'; try TERM=xterm, or use 'ptdecode report'",
		getenv("TERM"));
}

bool screen_init(struct screen *screen, bool may_colour, struct error *err)
{
	*screen = (struct screen){ .state = calloc(1, sizeof(*screen->state)) };
	if (!screen->state)
		return error_no_memory(err);
	setlocale(LC_CTYPE, "");
	if (!start_curses(screen->state, err)) {
		screen_deinit(screen);
		return false;
	}
	raw();
	noecho();
	keypad(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	mouseinterval(0);
	mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	screen->has_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	screen->has_colour =
		may_colour && has_colors() && start_color() == OK && use_default_colors() == OK;
	if (screen->has_colour)
		choose_colours();
	prepare_for_emergency(screen->state);
	return true;
}

void screen_deinit(struct screen *screen)
{
	struct screen_state *state = screen->state;

	emergency_restore_terminal(NULL);
	if (state->curses) {
		endwin();
		delscreen(state->curses);
	}
	if (state->keyboard && state->keyboard != stdin)
		fclose(state->keyboard);
	text_deinit(&state->undoing);
	free(state);
}

void screen_add_fill(struct text *text, enum fill fill)
{
	text_printf(text, "\033[%um", SGR_FILL + fill);
}

void screen_clear(struct screen *screen)
{
	screen->columns = (unsigned)COLS;
	screen->rows = (unsigned)LINES;
	erase();
}

static void set_style(const struct screen *screen, long code)
{
	if (!code)
		attr_set(A_NORMAL, 0, NULL);
	else if (code <= SGR_UNDERLINE)
		attr_on(code == SGR_BOLD ? A_BOLD : code == SGR_DIM ? A_DIM : A_UNDERLINE, NULL);
	else if (code >= SGR_FILL && !screen->has_colour)
		attr_on(A_REVERSE, NULL);
	else if (screen->has_colour)
		color_set((short)(code >= SGR_FILL ? INKS + code - SGR_FILL : code - SGR_INK),
			  NULL);
}

static wchar_t in_ascii(wchar_t character)
{
	static const wchar_t drawn[] = L"│─┌└├┬┴┼▏▁▂▃▄▅▆▇█";
	static const char plain[] = "|-,`|+++|__.::###";
	const wchar_t *found = wcschr(drawn, character);

	return found ? (wchar_t)plain[found - drawn] : L'?';
}

const char *screen_put(struct screen *screen, unsigned row, const char *text, bool is_bar)
{
	const char *end = strchrnul(text, '\n');
	int room = (int)screen->columns;

	if (move((int)row, 0) == ERR)
		room = 0;
	else
		clrtoeol();
	attr_set(is_bar ? A_REVERSE : A_NORMAL, 0, NULL);
	while (text < end && room > 0) {
		uint32_t code;

		if (*text == '\033') {
			if (!is_bar)
				set_style(screen, strtol(text + 2, NULL, 10));
			text += strcspn(text, "m") + 1;
			continue;
		}
		text += utf8_decode(text, (size_t)(end - text), &code) ?: 1;

		wchar_t character = (wchar_t)code;

		if (wcwidth(character) < 0 || (code > '~' && !screen->has_utf8))
			character = in_ascii(character);
		if ((room -= wcwidth(character)) >= 0)
			addnwstr(&character, 1);
	}
	while (is_bar && room-- > 0)
		addch(' ');
	return *end ? end + 1 : end;
}

void screen_show(struct screen *screen, bool shows_cursor)
{
	curs_set(shows_cursor);
	refresh();
}

static struct press read_mouse(void)
{
	MEVENT event;

	if (getmouse(&event) != OK)
		return (struct press){ 0 };
	return (struct press){ event.bstate & BUTTON1_PRESSED	 ? PRESS_BUTTON
			       : event.bstate & BUTTON1_RELEASED ? PRESS_RELEASE
			       : event.bstate & BUTTON4_PRESSED	 ? PRESS_WHEEL_UP
			       : event.bstate & BUTTON5_PRESSED	 ? PRESS_WHEEL_DOWN
								 : PRESS_NOTHING,
			       (unsigned)event.x, (unsigned)event.y };
}

struct press screen_read(struct screen *screen, int patience)
{
	static const unsigned named[KEY_MAX + 1] = {
		[KEY_UP] = PRESS_UP,
		[KEY_DOWN] = PRESS_DOWN,
		[KEY_LEFT] = PRESS_LEFT,
		[KEY_RIGHT] = PRESS_RIGHT,
		[KEY_PPAGE] = PRESS_PAGE_UP,
		[KEY_NPAGE] = PRESS_PAGE_DOWN,
		[KEY_HOME] = PRESS_HOME,
		[KEY_END] = PRESS_END,
		[KEY_ENTER] = PRESS_ENTER,
		[KEY_BACKSPACE] = PRESS_BACKSPACE,
		[KEY_F(1)] = '?',
	};
	wint_t key;

	timeout(patience);

	int kind = get_wch(&key);

	if (kind == ERR)
		return (struct press){ isatty(STDOUT_FILENO) ? PRESS_NOTHING : PRESS_HANG_UP };
	if (kind == KEY_CODE_YES && key == KEY_MOUSE)
		return read_mouse();
	if (kind == KEY_CODE_YES)
		return (struct press){ key <= KEY_MAX ? named[key] : PRESS_NOTHING };
	if (key == CONTROL('Z'))
		kill(0, SIGTSTP); /* as the terminal would; ncurses has the handler */
	else if (key == CONTROL('L'))
		clearok(curscr, true);
	else
		return (struct press){ key == CONTROL('H') ? PRESS_BACKSPACE : key };
	return (struct press){ 0 };
}
