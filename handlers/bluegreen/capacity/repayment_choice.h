/* The phases of a repayment that put an instance's id on the loan's tag, each with its condition. */
#pragma once

#include "step.h"

bool has_lost_its_choice(const void *subject);
CHECKED struct progress withdraw_choice(void *subject);

bool needs_a_choice(const void *subject);
CHECKED struct progress choose_instance(void *subject);

bool may_yet_clash(const void *subject);
CHECKED struct progress await_simultaneous_choices(void *subject);
