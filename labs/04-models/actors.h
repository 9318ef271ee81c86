// Step 2: a bank whose accounts are actors.
//
// An account handles its messages in the order in which they came, and never waits for another
// actor. It sends exactly one answer to the reply_to of each of these. Amounts are above 0.
//
//   BALANCE   Answers DONE, with the balance in `amount`. No other answer's amount means anything.
//   DEPOSIT   Adds `amount` and answers DONE. If the account is frozen, answers REFUSED.
//   FREEZE    Freezes the account, if it is not frozen yet, and answers DONE.
//   THAW      Ends a freeze, if there is one, and answers DONE.
//   TRANSFER  Answers REFUSED if the account is frozen, holds less than `amount`, or is the payee.
//             Otherwise takes `amount` off at once, and has one DEPOSIT of it sent to `payee`.
//             If the payee answers DONE, so is the transfer. If it answers REFUSED, the money goes
//             back, even into an account that has been frozen since, and the answer is REFUSED.
//             Any BALANCE that is sent after that answer shows the money back. Any number of
//             transfers may be under way, and none waits for another.
//
// STOP has no answer. It ends the account, frozen or not, and is sent only when everything that
// involves the account has been answered. Every actor that you spawn must have ended by then, or be
// about to. Nobody else sends REFUND: that one is for your own use.
#pragma once

#include "mailbox.h"

// Starts an account that is not frozen, and returns its address.
Actor *account_spawn(int opening);
