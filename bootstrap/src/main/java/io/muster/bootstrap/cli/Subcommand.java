package io.muster.bootstrap.cli;

import io.muster.bootstrap.process.ExitStatus;
import java.io.IOException;
import picocli.CommandLine;

/** One of the things that {@code muster} does, with its options filled in by picocli. */
interface Subcommand {
  /** Adjusts how the arguments are parsed. */
  default void configure(CommandLine line) {}

  /** Prints what follows the list of options, and returns the exit status. */
  default int moreHelp(Invocation invocation) throws IOException, InterruptedException {
    return ExitStatus.OK;
  }

  /** Returns the exit status. */
  int execute(Invocation invocation) throws IOException, InterruptedException;
}
