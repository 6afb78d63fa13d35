package io.muster.mpi.core;

import io.muster.Communicator;
import io.muster.Rank;
import io.muster.bootstrap.Muster;
import io.muster.bootstrap.launched.HeldRun;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's state from {@code MPI.Init} to {@code MPI.Finalize}. MPI keeps it in static fields, so
 * a JVM has one session, and therefore one rank. Thread-safe.
 */
public final class Session {
  private static volatile @Nullable Session current;
  private static @Nullable HeldRun run;

  private final Rank rank;
  private final Thread mainThread = Thread.currentThread();
  private final SendBuffer sendBuffer = new SendBuffer();
  private final Context world;
  private final Context self;
  private final Communicator firstWorld;
  private final @Nullable Communicator hidden;
  private final @Nullable ObjectMail objectMail;
  private final @Nullable Meetings meetings;

  /**
   * Collective: makes a session on a rank that is already running. The ranks that started the job,
   * its <em>founders</em>, also make some hidden communicators here. A rank that replaces a dead
   * one cannot, since the other ranks passed this point long ago. Calls that need those
   * communicators throw on such a rank.
   */
  @SuppressWarnings("NullAway") // The contexts only ask this session for its rank.
  public Session(Rank rank) {
    this.rank = rank;
    Communicator all = rank.world();
    Members everyone = new Members(IntStream.range(0, all.size()).toArray());
    Members alone = everyone.include(new int[] {all.rank()});
    boolean founder = !rank.isSpawned();
    Communicator own = founder ? all.split(all.rank(), 0) : null;
    firstWorld = all;
    hidden = founder ? all.duplicate() : null;
    objectMail = hidden != null ? new ObjectMail(hidden) : null;
    meetings = founder ? Meetings.open(rank) : null;
    // After a repair, the rank's world is the repaired one.
    world = new Context(this, rank::world, everyone, everyone, null);
    self = new Context(this, () -> ofFounder(own, "COMM_SELF"), alone, alone, null);
  }

  /** Collective: joins the job, as {@code MPI.Init} does. */
  public static synchronized Session open() {
    if (run != null) {
      throw ErrorClass.OTHER.error("MPI.Init has been called before");
    }
    run = HeldRun.open(Muster::run);
    Session opened = new Session(run.rank());
    run.beginProgram();
    current = opened;
    return opened;
  }

  /** Collective: waits for every rank and leaves the job, as {@code MPI.Finalize} does. */
  public static void close() {
    pause();
    current = null;
    held().close();
  }

  /**
   * Collective: waits for every rank, as MPJ Express's {@code Finalize} does. The session stays
   * open, since its programs may call {@code Init} again, and ends when the JVM exits.
   */
  public static void pause() {
    Session session = current();
    Communicator all = session.rank.world();
    // A barrier on the world could match one of the program's, so the hidden duplicate is better.
    // After a repair, though, the world is the only communicator that works.
    (session.hidden != null && all.equals(session.firstWorld) ? session.hidden : all).barrier();
    held().mayExit(true);
  }

  /** Undoes {@link #pause}. */
  public static void resume() {
    held().mayExit(false);
  }

  private static synchronized HeldRun held() {
    return Objects.requireNonNull(run);
  }

  /** Ends every rank of the job. Never returns. */
  public static void abort(int code, String reason) {
    HeldRun.abort(code, reason);
  }

  /** Returns the open session, or throws an {@link MpiError}. */
  public static Session current() {
    Session session = current;
    if (session == null) {
      throw ErrorClass.OTHER.error("%s", whyClosed());
    }
    return session;
  }

  /** Returns the open session, or throws as Muster's own API does. */
  public static Session require() {
    Session session = current;
    if (session == null) {
      throw new IllegalStateException(whyClosed());
    }
    return session;
  }

  private static String whyClosed() {
    return hasOpened() ? "MPI.Finalize has been called" : "MPI.Init has not been called";
  }

  public static boolean isOpen() {
    return current != null;
  }

  public static synchronized boolean hasOpened() {
    return run != null;
  }

  public static String hostName() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException e) {
      return "localhost";
    }
  }

  public Rank rank() {
    return rank;
  }

  public Context world() {
    return world;
  }

  public Context self() {
    return self;
  }

  /** Returns this process's rank in a group, or {@link Members#NONE}. */
  public int rankIn(Members members) {
    return members.rankOf(world.rank());
  }

  boolean isPredefined(Context context) {
    return context.equals(world) || context.equals(self);
  }

  public boolean isMainThread() {
    return Thread.currentThread().equals(mainThread);
  }

  public SendBuffer sendBuffer() {
    return sendBuffer;
  }

  ObjectMail objectMail() {
    return ofFounder(objectMail, "sends and receives of MPI.OBJECT");
  }

  Meetings meetings() {
    return ofFounder(meetings, "communicators that only their members create");
  }

  private static <T> T ofFounder(@Nullable T part, String what) {
    if (part == null) {
      throw MpiError.leftOut(
          what + " on a rank that replaces a dead one", "use Bridge.communicator(MPI.COMM_WORLD)");
    }
    return part;
  }
}
