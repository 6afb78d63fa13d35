package io.muster.actors.link;

import io.muster.actors.spec.Contact;
import java.io.IOException;
import org.apache.pekko.actor.typed.javadsl.ActorContext;

/** Opens and closes the links from this JVM to the others. Guarded by the runtime's lock. */
public interface Network {
  /** Starts to take links from peers. */
  void begin(Contact self);

  /** Learns how to reach a JVM, which may have been dialled already. */
  void admit(Contact peer);

  /** Opens the link to a JVM, or resumes one whose connection broke. */
  void dial(int jvm);

  /** Closes and frees the link to a JVM that is gone, and which the transport has dropped. */
  void drop(int jvm);

  /** Tells whether closing now could lose something sent to a JVM that still listens. */
  boolean isDelivering(int jvm);

  /** Closes every link, once the transport has dropped them all. */
  void close(boolean freeMemory);

  /** Hears of trouble with links. Any thread may call it, with or without the lock. */
  interface Listener {
    void onBroken(int jvm);

    /** A connection was refused, or is {@code overdue}: none was made for the silence timeout. */
    void onUnreachable(int jvm, boolean overdue);
  }

  /** Binds a network's port when the transport starts. */
  interface Factory {
    Network open(ActorContext<?> transport, Listener listener) throws IOException;
  }
}
