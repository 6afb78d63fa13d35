package io.muster.bootstrap.agent;

import io.muster.bootstrap.cache.ClassArchive;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.launched.RankMain;
import io.muster.bootstrap.launched.RankOutput;
import io.muster.bootstrap.process.Jdk;
import io.muster.bootstrap.process.JvmFlags;
import io.muster.bootstrap.process.UserOptions;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * How an agent starts its host's JVMs. The program's arguments travel in the startup message, so no
 * shell or locale can change them.
 */
final class JvmCommand {
  private final Jdk jdk = Jdk.local();
  private final ToAgent.Startup startup;
  private final int port;

  /** {@code port} is where the agent listens for its JVMs. */
  JvmCommand(ToAgent.Startup startup, int port) {
    this.startup = startup;
    this.port = port;
  }

  ProcessBuilder of(int index, List<String> flags, ClassArchive classes) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(jdk.java(), "-D" + RankMain.INDEX_PROPERTY + "=" + index);
    for (String variable : startup.environment()) {
      export(variable, builder.environment());
    }
    List<String> defaults = new ArrayList<>(classes.flags(index));
    defaults.addAll(startup.defaultFlags());
    UserOptions users = new UserOptions(flags, builder.environment());
    List<String> command = builder.command();
    command.addAll(RankOutput.flags(startup.output(), startup.error()));
    command.addAll(JvmFlags.of(jdk, startup.jvms(), defaults, users));
    command.addAll(List.of("-cp", startup.classPath(), RankMain.class.getName()));
    command.addAll(
        List.of(
            InetAddress.getLoopbackAddress().getHostAddress(),
            String.valueOf(port),
            startup.mainClass()));
    return builder;
  }

  private void export(String variable, Map<String, String> environment) throws IOException {
    String[] parts = variable.split("=", 2);
    if (parts[1].equals(System.getenv(parts[0]))) {
      return;
    }
    // The JDK would put a question mark for each character that this charset lacks.
    Charset charset =
        jdk.release() == 17
            ? Charset.defaultCharset()
            : Charset.forName(System.getProperty("sun.jnu.encoding"));
    if (!charset.newEncoder().canEncode(variable)) {
      throw new IOException(
          "-x %s has characters that %s lacks; use a UTF-8 locale here and on that host"
              .formatted(parts[0], charset));
    }
    environment.put(parts[0], parts[1]);
  }
}
