package io.muster.runtime.window;

import io.muster.Window;
import io.muster.runtime.control.Port;
import io.muster.runtime.control.Requests;
import io.muster.runtime.event.Outcome;
import io.muster.runtime.event.Promise;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One member's claims to the lock of one target in one window. A <em>claim</em> is one call of
 * {@code lock} or {@code lockShared}, from the request until the unlock. {@link TargetLock} is the
 * other side. Guarded by the runtime's lock, except as noted.
 *
 * <p>A member that locks a near target often gets a seat in its {@link LockWord}. The member's
 * threads take turns at that seat, and a claim that finds it taken goes by message. Only the
 * <em>seated</em> claim touches the word, and only while no message about the seat is on its way.
 * Otherwise the target could take a late {@code Unlock} for the end of a newer claim.
 */
public final class OriginLock {
  /** A lock word may need a file, which is not worth making for the first few locks. */
  static final int CLAIMS_BEFORE_SEAT = 4;

  // The seat holds one of these states, or else the ticket of the seated claim. A ticket is a
  // number, because threads that store references contend for the garbage collector's card table.
  private static final long FREE = -1;

  /** An {@code Unlock} may be on its way, so the next claim must follow it as a message. */
  private static final long BEHIND_MESSAGE = 0;

  /** One thread has the seat to itself. It takes no lock and does not wait meanwhile. */
  private static final long CHANGING = -2;

  private static final long CLOSED = -3;

  /** The ticket of a claim without a seat. */
  private static final long UNSEATED = -4;

  // The two words of the state, in the middle of its padding.
  private static final int SEAT = Words.PADDING;
  private static final int LAST_TICKET = SEAT + 1;

  private record Place(LockWord word, int number) {}

  private final Port port;
  private final Requests requests;
  private final int window;
  private final Origin origin;
  private final boolean near;
  private final Words state = new Words();
  private final Set<Hold> unseated = new HashSet<>();
  private volatile @Nullable Place place;
  private long claims;

  /** The last seated claim that was sent as a message. */
  private @Nullable Hold lastAsked;

  /** A claim, from the moment that it is made until it is closed. Thread-safe. */
  public final class Hold implements Window.Lock {
    /** Null if the claim was granted by the word. */
    private final @Nullable Promise<Void> grant;

    private final int request;
    private final long ticket;

    private Hold(@Nullable Promise<Void> grant, int request, long ticket) {
      this.ticket = ticket;
      this.grant = grant;
      this.request = request;
    }

    /** Waits for this member's operations on the target. Call it without the lock. */
    public void flush() {
      if (!origin.isIdle()) {
        port.scope().driver().locked(origin::drain);
      }
    }

    @Override
    public void close() {
      flush();
      if (!unlockByWord(this)) {
        unlockByMessage(this);
      }
    }
  }

  OriginLock(Port port, Requests requests, int window, Origin origin, boolean near) {
    this.port = port;
    this.requests = requests;
    this.window = window;
    this.origin = origin;
    this.near = near;
  }

  /** Needs no lock. Returns null unless the word grants the lock now. */
  public @Nullable Hold tryLock(boolean shared) {
    Place own = place;
    if (own == null || !state.compareAndSet(SEAT, FREE, CHANGING)) {
      return null;
    }
    long next = FREE;
    try {
      next = own.word.tryLock(own.number, shared) ? newTicket() : FREE;
    } finally {
      state.setRelease(SEAT, next);
    }
    return next == FREE ? null : new Hold(null, 0, next);
  }

  /** Call it only while this thread has set the seat to {@link #CHANGING}. */
  private long newTicket() {
    long ticket = state.get(LAST_TICKET) + 1;
    state.setRelease(LAST_TICKET, ticket);
    return ticket;
  }

  /** Sends a claim, which the caller must close even if {@code grant} fails. */
  public Hold ask(boolean shared, Promise<Void> grant) {
    int request = requests.open(origin.target(), grant);
    boolean seated =
        near
            && ++claims > CLAIMS_BEFORE_SEAT
            && (state.compareAndSet(SEAT, FREE, CHANGING)
                || state.compareAndSet(SEAT, BEHIND_MESSAGE, CHANGING));
    Hold hold = new Hold(grant, request, seated ? newTicket() : UNSEATED);
    if (seated) {
      lastAsked = hold;
      state.setRelease(SEAT, hold.ticket);
    } else {
      unseated.add(hold);
    }
    send(new LockMessage.Acquire(window, request, shared, seated));
    return hold;
  }

  void onSeat(LockWord word, int number) {
    place = new Place(word, number);
  }

  /** Needs no lock. Tells whether it has ended the claim. */
  private boolean unlockByWord(Hold hold) {
    Place own = place;
    Promise<Void> grant = hold.grant;
    if (own == null
        || (grant != null && (!grant.isSettled() || grant.hasFailed()))
        || !state.compareAndSet(SEAT, hold.ticket, CHANGING)) {
      return false;
    }
    boolean unlocked = false;
    try {
      unlocked = own.word.tryUnlock(own.number);
      return unlocked;
    } finally {
      state.setRelease(SEAT, unlocked ? FREE : hold.ticket);
    }
  }

  private void unlockByMessage(Hold hold) {
    port.scope().driver().locked(() -> release(hold));
  }

  /** Ends a claim by message, unless it has ended. */
  private void release(Hold hold) {
    boolean seated = false;
    while (!seated && steadySeat() == hold.ticket) {
      seated = state.compareAndSet(SEAT, hold.ticket, BEHIND_MESSAGE);
    }
    if (seated || unseated.remove(hold)) {
      if (hold.grant != null) {
        requests.settle(
            hold.request, Outcome.failed(new IllegalStateException("this window is closed")));
      }
      send(new LockMessage.Unlock(window, hold.request, seated));
    }
  }

  /**
   * Waits until no thread is changing the seat, and returns its state. It gives up if the runtime
   * has failed, since a thread that overflowed its stack may never finish its change.
   */
  private long steadySeat() {
    long seat;
    while ((seat = state.get(SEAT)) == CHANGING && port.scope().driver().root.failure == null) {
      Thread.yield();
    }
    return seat;
  }

  /** Ends every claim, and lets the word grant no more. */
  void close() {
    List.copyOf(unseated).forEach(this::release);
    while (true) {
      long seat = steadySeat();
      if (seat > 0) {
        release(
            lastAsked != null && lastAsked.ticket == seat ? lastAsked : new Hold(null, 0, seat));
      } else if (state.compareAndSet(SEAT, seat, CLOSED)) {
        place = null;
        return;
      }
    }
  }

  private void send(LockMessage message) {
    port.sendControl(origin.target(), message);
  }
}
