package io.muster.bootstrap.launched;

import io.muster.actors.security.Handshake;
import io.muster.actors.security.Secret;
import io.muster.bootstrap.control.ControlConnection;
import io.muster.bootstrap.control.DaemonThreads;
import io.muster.bootstrap.control.FromJvm;
import io.muster.bootstrap.control.ToJvm;
import io.muster.bootstrap.process.ChildProcess;
import io.muster.bootstrap.rendezvous.Addresses;
import io.muster.runtime.run.StopAtCheckpoint;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.InetSocketAddress;

/**
 * The main class of every JVM that an agent starts. It connects to that agent, and only then calls
 * the program's {@code main}, so that no program can outlive its job.
 *
 * <p>Its arguments are the agent's address and port and the program's main class. {@link
 * ChildProcess} gives it the secret.
 */
public final class RankMain {
  /** The system property that holds this JVM's index. */
  public static final String INDEX_PROPERTY = "io.muster.jvm";

  private RankMain() {}

  public static void main(String[] args) {
    FullHeap.prepare();
    Thread.UncaughtExceptionHandler onFailure = FullHeap::onUncaught;
    DaemonThreads.onFailure(onFailure);
    Thread.currentThread().setUncaughtExceptionHandler(onFailure);
    LaunchedJvm jvm;
    try {
      jvm = connect(args[0], Integer.parseInt(args[1]), args[2]);
    } catch (IOException | IllegalArgumentException e) {
      System.err.printf(
          "muster: a JVM on %s cannot reach its agent (%s)%n",
          Addresses.hostName(), e.getMessage());
      System.exit(1);
      return;
    }
    try {
      MainMethod.call(args[2], jvm.arguments());
    } catch (MainMethod.MissingException e) {
      jvm.refuse(
          MpiProgram.lacksDialect(e) ? MpiProgram.NEEDS_OPTION : String.valueOf(e.getMessage()));
    } catch (InvocationTargetException e) {
      if (e.getTargetException() instanceof StopAtCheckpoint stop) {
        // This thread has opened a HeldRun, whose handler of uncaught exceptions closes that run.
        throw stop;
      } else if (!jvm.hasJoined() && MpiProgram.lacksDialect(e)) {
        jvm.refuse(MpiProgram.NEEDS_OPTION);
      }
      jvm.mainThrew(e.getTargetException());
      System.exit(1);
    }
  }

  private static LaunchedJvm connect(String address, int port, String mainClass)
      throws IOException {
    Secret secret = ChildProcess.readSecret();
    int index = Integer.getInteger(INDEX_PROPERTY, -1);
    InetSocketAddress agent = new InetSocketAddress(Addresses.parse(address), port);
    ControlConnection line = ControlConnection.over(Handshake.dial(agent, secret, FromJvm.PURPOSE));
    line.send(new FromJvm.Hello(index));
    return LaunchedJvm.install(
        index,
        secret,
        (ToJvm.Startup) line.receive(ToJvm.class, AgentConnection.TIMEOUT),
        mainClass,
        line);
  }
}
