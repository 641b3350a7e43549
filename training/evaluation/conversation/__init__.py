"""The conversation benchmark: collect replies, have them judged blind, and count the faults that a program can."""
