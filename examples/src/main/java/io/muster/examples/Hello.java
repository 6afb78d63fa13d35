package io.muster.examples;

import io.muster.Communicator;
import io.muster.Program;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.examples.cli.Arguments;
import java.io.PrintStream;

/** The smallest program: every rank says who it is. */
public record Hello(PrintStream out) implements Program {
  private static final String USAGE = "Usage: muster example [options] hello\n";

  public static void main(String[] args) {
    Arguments.read(args, USAGE, arguments -> new Hello(System.out)).ifPresent(Muster::run);
  }

  @Override
  public void run(Rank rank) {
    Communicator world = rank.world();
    out.println("Hello from rank " + world.rank() + " of " + world.size());
  }
}
