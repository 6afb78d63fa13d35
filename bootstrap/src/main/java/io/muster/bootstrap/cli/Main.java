package io.muster.bootstrap.cli;

import io.muster.JobFailedException;
import io.muster.bootstrap.process.ExitStatus;
import io.muster.bootstrap.process.LaunchException;
import io.muster.bootstrap.rendezvous.NodeOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.InvalidPathException;
import java.util.Arrays;
import picocli.CommandLine;

/**
 * The {@code muster} command. It picks the subcommand itself, because having picocli read all of
 * them would add to the start-up of every job.
 */
public final class Main {
  private static final String USAGE =
      """
      Usage: muster run [options] (FILE.java | APP.jar | -cp PATH MAIN) [args...]
             muster example [options] NAME [args...]   no NAME lists them
             muster bench [options]
             muster status [options] [JOB]             no JOB lists them
             muster checkpoints DIR

      `muster COMMAND --help` lists a command's options; `muster --version` prints the version.""";

  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    Invocation invocation = Invocation.open();
    int status;
    try {
      status = dispatch(args, invocation);
    } catch (LaunchException e) {
      status = invocation.fail(e.status(), e.getMessage());
    } catch (InvalidPathException e) {
      status = invocation.fail(ExitStatus.USAGE, e.getMessage());
    } catch (JobFailedException e) {
      status = invocation.fail(ExitStatus.FAILED, e.getMessage());
    } catch (IOException | UncheckedIOException | InterruptedException e) {
      status = invocation.fail(ExitStatus.FAILED, e.toString());
    }
    invocation.exit(status);
  }

  private static int dispatch(String[] args, Invocation invocation)
      throws IOException, InterruptedException {
    if (args.length == 0) {
      System.err.println(USAGE);
      return ExitStatus.USAGE;
    }
    String[] rest = Arrays.copyOfRange(args, 1, args.length);
    return switch (args[0]) {
      case "run" -> execute(new RunCommand(), rest, invocation);
      case "example" -> execute(new ExampleCommand(), rest, invocation);
      case "bench" -> execute(new BenchCommand(), rest, invocation);
      case "status" -> execute(new StatusCommand(), rest, invocation);
      case "checkpoints" -> execute(new CheckpointsCommand(), rest, invocation);
      case "--help", "-h", "help" -> print(USAGE);
      case "--version", "-V" -> print(version());
      default -> throw LaunchException.usage("there is no command '" + args[0] + "'\n" + USAGE);
    };
  }

  private static int execute(Subcommand command, String[] args, Invocation invocation)
      throws IOException, InterruptedException {
    // Looking for Groovy, and for types that no option has, would add to the start of every job.
    System.setProperty("picocli.disable.closures", "true");
    System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
    CommandLine line = new CommandLine(command).setExpandAtFiles(false).setUsageHelpWidth(100);
    line.setOverwrittenOptionsAllowed(true);
    command.configure(line);
    try {
      line.parseArgs(args);
    } catch (CommandLine.ParameterException e) {
      throw LaunchException.usage(
          "%s; see `%s --help`".formatted(e.getMessage(), line.getCommandName()));
    }
    if (line.isVersionHelpRequested()) {
      return print(version());
    } else if (line.isUsageHelpRequested()) {
      line.usage(System.out);
      return command.moreHelp(invocation);
    }
    return command.execute(invocation);
  }

  private static String version() {
    return "muster " + NodeOptions.version();
  }

  private static int print(String text) {
    System.out.println(text);
    return ExitStatus.OK;
  }
}
