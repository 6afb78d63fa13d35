package io.muster.bootstrap.launched;

import io.muster.actors.threads.UserThread;
import io.muster.bootstrap.control.Destination;
import io.muster.bootstrap.process.SharedOutput;
import io.muster.runtime.run.RankRun;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import java.util.List;

/**
 * Keeps the lines of ranks that share this JVM apart, and tags them. A line from a thread that runs
 * no program or task is tagged with all the JVM's ranks. Thread-safe.
 */
public final class RankOutput {
  private static final String DESTINATION_PROPERTY = "io.muster.destination.";

  private volatile String jvmTag;
  private volatile List<ThreadLines> streams = List.of();

  private RankOutput(List<Integer> rankIds) {
    jvmTag = tag(rankIds.isEmpty() ? "new" : range(rankIds));
  }

  /** Returns the flags that tell a JVM what its output leads to in the end. */
  public static List<String> flags(Destination output, Destination error) {
    return List.of(
        "-D" + DESTINATION_PROPERTY + "out=" + output,
        "-D" + DESTINATION_PROPERTY + "err=" + error);
  }

  static RankOutput install(List<Integer> rankIds, boolean tagged) {
    RankOutput output = new RankOutput(rankIds);
    if (tagged || rankIds.size() > 1) {
      ThreadLines out = output.lines(FileDescriptor.out, "out", tagged);
      ThreadLines err = output.lines(FileDescriptor.err, "err", tagged);
      output.streams = List.of(out, err);
      System.setOut(new PrintStream(out, false, encoding("stdout.encoding")));
      System.setErr(new PrintStream(err, false, encoding("stderr.encoding")));
    }
    return output;
  }

  private ThreadLines lines(FileDescriptor descriptor, String name, boolean tagged) {
    Destination destination = Destination.valueOf(System.getProperty(DESTINATION_PROPERTY + name));
    return new ThreadLines(
        new FileOutputStream(descriptor),
        SharedOutput.start(destination),
        () -> tagged ? currentTag() : "");
  }

  private static Charset encoding(String property) {
    return Charset.forName(System.getProperty(property, Charset.defaultCharset().name()));
  }

  /** Returns {@code 4} or {@code 4-7}. The ids of one JVM's ranks are consecutive. */
  private static String range(List<Integer> ids) {
    return ids.get(0) + (ids.size() == 1 ? "" : "-" + ids.get(ids.size() - 1));
  }

  private static String tag(String ranks) {
    return "[" + ranks + "] ";
  }

  /** Notes the rank that a spare or a newcomer has been given. */
  void become(int rankId) {
    jvmTag = tag(String.valueOf(rankId));
  }

  private String currentTag() {
    return UserThread.currentScope() instanceof RankRun rank
        ? tag(String.valueOf(rank.id()))
        : jvmTag;
  }

  /** Ends every unfinished line. */
  void flush() {
    streams.forEach(ThreadLines::endAll);
  }
}
