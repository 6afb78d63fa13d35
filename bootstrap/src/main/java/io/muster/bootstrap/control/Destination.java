package io.muster.bootstrap.control;

/** What the launcher's standard output, or its standard error, leads to. */
public enum Destination {
  TERMINAL,
  PIPE,
  FILE
}
