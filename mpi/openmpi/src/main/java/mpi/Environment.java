package mpi;

import io.muster.mpi.core.MpiError;
import io.muster.mpi.core.Ports;
import io.muster.mpi.core.Session;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What {@link MPI#Init} sets up beside the session, and what a program can ask about its job. */
final class Environment {
  private static final long START_NANOS = System.nanoTime();

  /**
   * Buffered sends may hold this much more than is attached. Open MPI sends a small buffered
   * message at once, so programs make such sends without attaching a buffer.
   */
  private static final int FREE_BUFFERED_BYTES = 64 << 10;

  private static volatile @Nullable Ports ports;

  private Environment() {}

  static void open(String @Nullable [] args) {
    Session session = Session.open();
    MPI.COMM_WORLD.predefine("MPI_COMM_WORLD", session.world());
    MPI.COMM_SELF.predefine("MPI_COMM_SELF", session.self());
    ports = session.rank().isSpawned() ? null : new Ports(session);
    allowBuffered(0);
    String ranks = Integer.toString(session.world().size());
    Map<String, String> facts = MPI.INFO_ENV.hints();
    facts.put("command", mainClass());
    facts.put("argv", args == null ? "" : String.join(" ", args));
    facts.put("maxprocs", ranks);
    facts.put("host", Session.hostName());
    facts.put("arch", System.getProperty("os.arch"));
    facts.put("wdir", System.getProperty("user.dir"));
    facts.put("ompi_np", ranks);
    facts.put("ompi_num_apps", "1");
    facts.put("ompi_first_rank", "0");
  }

  /** Returns the class of the outermost {@code main} on this thread that is not a launcher's. */
  private static String mainClass() {
    String found = "";
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      String type = frame.getClassName();
      if (frame.getMethodName().equals("main")
          && frame.getModuleName() == null
          && !type.startsWith("io.muster.bootstrap.")) {
        found = type;
      }
    }
    return found;
  }

  static void allowBuffered(long attachedBytes) {
    Session.current().sendBuffer().attach(attachedBytes + FREE_BUFFERED_BYTES);
  }

  static Ports ports() {
    Session.current();
    Ports known = ports;
    if (known == null) {
      throw MpiError.leftOut(
          "ports on a rank that replaces a dead one", "use Bridge.communicator(MPI.COMM_WORLD)");
    }
    return known;
  }

  static double seconds() {
    return (System.nanoTime() - START_NANOS) / 1e9;
  }

  /** Returns the value of a communicator's predefined attribute. */
  static Optional<Object> attribute(int key) {
    return Optional.ofNullable(
        switch (key) {
          case MPI.TAG_UB -> Integer.MAX_VALUE;
          case MPI.HOST -> MPI.PROC_NULL;
          case MPI.IO -> MPI.ANY_SOURCE;
          case MPI.WTIME_IS_GLOBAL, MPI.APPNUM -> 0;
          case MPI.LASTUSEDCODE -> MPI.ERR_LASTCODE;
          case MPI.UNIVERSE_SIZE -> Session.current().world().size();
          default -> null;
        });
  }
}
