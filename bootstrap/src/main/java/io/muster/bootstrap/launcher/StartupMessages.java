package io.muster.bootstrap.launcher;

import io.muster.actors.security.Encryption;
import io.muster.bootstrap.control.ToAgent;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.Console;
import io.muster.runtime.settings.Setting;
import java.net.InetAddress;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What each agent and each JVM of this job is first told.
 *
 * @param founders how many JVMs found the job
 * @param listing the job's file for {@code muster status}
 */
record StartupMessages(JobSpec plan, int founders, int hosts, String jobId, Path listing) {
  /**
   * The JDK's cipher uses the processor's AES instructions only once the optimizing compiler has
   * reached these classes. At the usual thresholds, that takes over 100 MB at a tenth of the speed.
   */
  private static final List<String> FOR_TLS =
      List.of(
          "-XX:CompileCommand=CompileThresholdScaling,com.sun.crypto.provider.GHASH::*,0.01",
          "-XX:CompileCommand=CompileThresholdScaling,com.sun.crypto.provider.CounterMode::*,0.01");

  private boolean isAlone() {
    return founders + plan.spares() == 1;
  }

  ToAgent.Startup of(AgentProxy agent, int jvmsOnHost) {
    boolean remote = agent.readyHost.isRemote();
    List<String> defaultFlags = new ArrayList<>(remote ? encodings() : List.of());
    if (Encryption.covers(plan.settings(), hosts == 1)) {
      defaultFlags.addAll(FOR_TLS);
    }
    return new ToAgent.Startup(
        jobId,
        agent.index,
        hosts,
        jvmsOnHost,
        agent.readyHost.classPath(),
        plan.program().mainClass(),
        defaultFlags,
        plan.environment(),
        // Nobody waits for a job's only JVM, which may be in a debugger.
        remote || !isAlone(),
        !isAlone(),
        Console.destination(1),
        Console.destination(2),
        plan.settings().duration(Setting.SILENCE_TIMEOUT).toMillis());
  }

  /** A login by ssh often has no locale, and its output ends up on this host's terminal. */
  static List<String> encodings() {
    return Stream.of("file", "stdout", "stderr")
        .map(stream -> "-D" + stream + ".encoding=" + Charset.defaultCharset().name())
        .toList();
  }

  ToJvm.Startup of(Jvm jvm) {
    List<ToJvm.Choice> settings = new ArrayList<>();
    plan.overrides().forEach((key, value) -> settings.add(new ToJvm.Choice(key, value)));
    ReadyHost readyHost = jvm.agent.readyHost;
    return new ToJvm.Startup(
        jobId,
        readyHost.name(),
        jvm.founder ? jvm.rankIds : List.of(),
        founders,
        isAlone()
            ? ""
            : hosts == 1 ? InetAddress.getLoopbackAddress().getHostAddress() : jvm.agent.address,
        settings,
        plan.arguments(),
        plan.tagOutput(),
        plan.trace() != null,
        plan.profile() != null,
        readyHost.isRemote() ? "" : listing.toString());
  }
}
