#pragma once

#define PTDECODE_VERSION "0.1.0"
