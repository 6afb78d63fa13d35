package io.muster.runtime.window;

import io.muster.runtime.control.Port;
import io.muster.runtime.data.Span;
import io.muster.runtime.event.Driver;
import io.muster.runtime.window.Vicinity.Distance;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One member's part of one window: the memory that it has allocated and attached, and its {@link
 * Route} to each target. Guarded by the runtime's lock, except as noted.
 */
public final class OpenWindow {
  private static final long GATE_RETRY_NANOS = 200_000;

  final int id;

  /** By serial. A region stays here until its detach has waited for the origins. */
  final Map<Integer, Attachment> attached = new ConcurrentHashMap<>();

  private final Port port;
  private final Windows windows;
  private final Vicinity vicinity;
  private final AtomicReferenceArray<@Nullable Route> routes;
  private final List<Route> routesInUse = new ArrayList<>();

  /** Stands for this window in {@link Allocations}, which must not keep it reachable. */
  private final Object fileOwner = new Object();

  private volatile boolean anyFile;
  private volatile boolean live = true;

  OpenWindow(Port port, Windows windows, int id, Vicinity vicinity) {
    this.port = port;
    this.windows = windows;
    this.id = id;
    this.vicinity = vicinity;
    this.routes = new AtomicReferenceArray<>(port.size());
  }

  /** Needs no lock. It is false once the window is closed, or its communicator revoked. */
  public boolean isLive() {
    return live;
  }

  /** Needs no lock. Tells whether the window is live, and a target is not known to be dead. */
  public boolean reaches(int rank) {
    return live && !windows.isDead(rank);
  }

  /** Call it with or without the lock. Only the first call for a target takes the lock. */
  public Route route(int rank) {
    Route route = routes.get(rank);
    return route != null ? route : driver().lockedGet(() -> addRoute(rank));
  }

  private Route addRoute(int rank) {
    Route route = routes.get(rank);
    if (route == null) {
      route = new Route(port, windows, id, rank, vicinity);
      routes.set(rank, route);
      routesInUse.add(route);
    }
    return route;
  }

  public List<Origin> origins() {
    return routesInUse.stream().map(route -> route.origin).toList();
  }

  public boolean isFlushed() {
    return routesInUse.stream().allMatch(route -> route.origin.isFlushed());
  }

  /**
   * Call it without the lock. Returns memory that the members on this host can map, if there are
   * any. Where that cannot be had, {@code onUnshared} hears why, and the memory is this JVM's own.
   */
  public ByteBuffer allocate(int bytes, Consumer<String> onUnshared) {
    if (bytes < 0 || bytes > AllocatedMemory.MAX_BYTES) {
      throw new IllegalArgumentException(
          "allocate takes 0 to %s bytes, not %s".formatted(AllocatedMemory.MAX_BYTES, bytes));
    }
    if (driver().lockedGet(this::spansJvmsOfThisHost)) {
      Allocations.collectIfDue();
      for (boolean first = true; ; first = false) {
        try {
          return allocateShared(bytes).data();
        } catch (IOException e) {
          if (!first || !Allocations.collectIfGrown(true)) {
            onUnshared.accept(String.valueOf(e.getMessage()));
            break;
          }
        }
      }
    }
    return Allocations.allocatePrivate(bytes).data();
  }

  /** Returns the memory for this member's {@link LockWord}. */
  AllocatedMemory allocateLockWord() {
    try {
      return spansJvmsOfThisHost() ? allocateShared(0) : Allocations.allocatePrivate(0);
    } catch (IOException noRoom) {
      return Allocations.allocatePrivate(0);
    }
  }

  private AllocatedMemory allocateShared(int bytes) throws IOException {
    MemoryFiles files = vicinity.files();
    if (!anyFile) {
      anyFile = true;
      files.sweep();
    }
    AllocatedMemory allocation = Allocations.allocateShared(bytes, files, fileOwner);
    if (!live) {
      // The window has ended meanwhile, and may have missed this file.
      Allocations.closeFilesOf(fileOwner);
    }
    return allocation;
  }

  private boolean spansJvmsOfThisHost() {
    return IntStream.range(0, port.size())
        .anyMatch(rank -> vicinity.distanceTo(rank) == Distance.SAME_HOST);
  }

  /**
   * Attaches memory. {@code communicator} is any number that tells this window's regions from those
   * of other communicators.
   */
  public RegionId attach(long communicator, Span memory) {
    windows.exposure.checkRoom();
    Attachment attachment = Attachment.of(memory, vicinity.signature());
    int serial = windows.exposure.attach(attachment, vicinity);
    attached.put(serial, attachment);
    RegionId.Place place = attachment.sharedPlace();
    List<Long> allocations =
        place != null || memory.isPlain() ? List.of() : Allocations.idsOf(memory);
    return new RegionId(
        communicator,
        id,
        port.rank(),
        serial,
        memory.length(),
        memory.type(),
        place,
        allocations.isEmpty() ? null : allocations);
  }

  /**
   * Call it without the lock. Detaches a region and waits until no origin touches its memory. Tells
   * whether the region was attached.
   */
  public boolean detach(int serial) {
    Attachment attachment = attached.get(serial);
    if (attachment == null) {
      return false;
    }
    boolean interrupted = false;
    Runnable unpin = attachment.pinGates();
    try {
      while (!driver().lockedGet(() -> detachAndLook(serial, attachment))) {
        // The lock must be free meanwhile, or the news of the holder's death could not come in.
        interrupted |= Thread.interrupted();
        LockSupport.parkNanos(GATE_RETRY_NANOS);
      }
    } finally {
      unpin.run();
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return attached.remove(serial) != null;
  }

  /**
   * Returns whether the detach is over. If the runtime has failed, it does not wait for the gate,
   * since a thread that overflowed its stack may have left that shut.
   */
  private boolean detachAndLook(int serial, Attachment attachment) {
    windows.exposure.detach(serial);
    return attachment.isQuiet(vicinity) || driver().root.failure != null;
  }

  void onSeat(int target, LockMessage.Seat seat) {
    AllocatedMemory memory = Allocations.open(seat.address(), vicinity.files());
    if (memory != null) {
      route(target).lock.onSeat(new LockWord(memory), seat.number());
    }
  }

  /** Call it without the lock. Waits for this member's operations, unlocks, then detaches all. */
  public void close() {
    driver()
        .locked(
            () -> {
              live = false;
              origins().forEach(Origin::drain);
              routesInUse.forEach(route -> route.lock.close());
              windows.onClosed(id);
              end();
            });
    attached.keySet().forEach(this::detach);
    Allocations.collectIfDue();
  }

  /** Stops direct access, and lets go of other members' memory and of this member's files. */
  void end() {
    live = false;
    routesInUse.forEach(Route::forget);
    if (anyFile) {
      Allocations.closeFilesOf(fileOwner);
    }
  }

  void onDeath(int rank) {
    Route route = routes.get(rank);
    if (route != null) {
      route.forget();
    }
    if (vicinity.distanceTo(rank) == Distance.SAME_HOST) {
      vicinity.files().sweep();
      vicinity
          .signatureIfGone(rank)
          .ifPresent(dead -> attached.values().forEach(memory -> memory.bar(dead)));
    }
  }

  private Driver driver() {
    return port.scope().driver();
  }
}
