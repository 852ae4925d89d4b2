#pragma once

#define PTDECODE_VERSION "0.2.0"
