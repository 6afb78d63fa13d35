package io.muster.runtime.window;

import io.muster.runtime.control.Port;
import io.muster.runtime.window.Vicinity.Distance;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * How one member reaches one target in one window: by messages, through the target's lock, and
 * directly where the memory is in this JVM or can be mapped. Thread-safe.
 */
public final class Route {
  /**
   * Each time that so many bytes are mapped, {@link #remember} earns the right to check one region.
   */
  private static final int BYTES_PER_LOOK = 64 << 10;

  public final Origin origin;
  public final OriginLock lock;

  private final Port port;
  private final int window;
  private final Vicinity vicinity;
  private final Distance distance;

  /** For a target in this JVM: its own table of attached regions, once that has been found. */
  private volatile @Nullable Map<Integer, Attachment> attached;

  /**
   * For a target in another JVM of this host: its regions by serial, each empty if mapping it
   * failed.
   */
  private final Map<Integer, Optional<Attachment>> mapped = new ConcurrentHashMap<>();

  private long sweepCredit;
  private volatile boolean closed;

  /** The last region found. Threads may overwrite it in any order, since it is only a hint. */
  private @Nullable Found recent;

  private record Found(RegionId region, Attachment attachment) {}

  /** Call it under the lock. */
  Route(Port port, Windows windows, int window, int target, Vicinity vicinity) {
    this.port = port;
    this.window = window;
    this.vicinity = vicinity;
    this.distance = vicinity.distanceTo(target);
    this.origin = new Origin(port, windows, target);
    this.lock = new OriginLock(port, windows.requests, window, origin, distance != Distance.FAR);
  }

  /** Call it without the lock. Returns null if only messages reach the region. */
  @SuppressWarnings("ReferenceEquality") // Comparing the fields would cost as much as the look-up.
  public @Nullable Attachment find(RegionId region) {
    Found last = recent;
    if (last != null && last.region == region) {
      return last.attachment;
    }
    Attachment attachment =
        switch (distance) {
          case SAME_JVM -> findInThisJvm(region);
          case SAME_HOST -> findOnThisHost(region);
          case FAR -> null;
        };
    if (attachment != null) {
      recent = new Found(region, attachment);
    }
    return attachment;
  }

  private @Nullable Attachment findInThisJvm(RegionId region) {
    Map<Integer, Attachment> table = attached;
    if (table == null) {
      port.scope()
          .driver()
          .locked(() -> attached = vicinity.ask(region.rank(), its -> its.attachedTo(window)));
      table = attached;
    }
    Attachment attachment = table == null ? null : table.get(region.serial());
    return attachment != null && attachment.matches(region) ? attachment : null;
  }

  private @Nullable Attachment findOnThisHost(RegionId region) {
    RegionId.Place place = region.place();
    if (place == null) {
      return null;
    }
    Optional<Attachment> known = mapped.get(region.serial());
    if (known == null) {
      Attachment attachment = Attachment.map(region, place, vicinity.files(), vicinity.signature());
      known = Optional.ofNullable(attachment);
      remember(region.serial(), known);
      Allocations.collectIfDue();
    }
    return known.isPresent() && known.get().matches(region) ? known.get() : null;
  }

  /**
   * Records a mapped region. A target tells nobody of a detach, so this also sweeps out the
   * detached regions now and then. Sweeps are frequent enough that detached regions never outnumber
   * the attached ones by much, or pin more than {@link #BYTES_PER_LOOK} for each of those.
   */
  private synchronized void remember(int serial, Optional<Attachment> attachment) {
    sweepCredit += 1 + attachment.map(Attachment::pinnedBytes).orElse(0) / BYTES_PER_LOOK;
    if (2 * sweepCredit >= mapped.size()) {
      sweepCredit = 0;
      mapped.values().removeIf(old -> old.map(Attachment::memory).isEmpty());
    }
    if (!closed) {
      mapped.put(serial, attachment);
    }
  }

  /** Lets go of the target's memory. */
  synchronized void forget() {
    closed = true;
    mapped.clear();
    recent = null;
  }
}
