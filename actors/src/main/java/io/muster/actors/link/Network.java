package io.muster.actors.link;

import io.muster.actors.membership.Contact;

/** Opens and closes the links from this JVM to the others. Guarded by the runtime's lock. */
public interface Network {
  /** Starts to take links from peers. */
  void begin(Contact self);

  /** Learns how to reach a JVM, which may have been dialled already. */
  void admit(Contact peer);

  void dial(int jvm);

  /** Closes and frees the link to a JVM that is gone, and which the transport has dropped. */
  void drop(int jvm);

  /** Tells whether there is a link to a JVM, or one on its way. */
  boolean isInUse(int jvm);

  /** Tells whether closing now could lose something sent to a JVM that still listens. */
  boolean isDelivering(int jvm);

  /** Closes every link, once the transport has dropped them all. */
  void close(boolean freeMemory);

  /** Hears of trouble that may mean a death. Any thread may call it, with or without the lock. */
  interface Listener {
    /** A connection broke or could not be made; {@code overdue} if for the silence timeout. */
    void onLinkDown(int jvm, boolean overdue);

    void warn(String message);
  }
}
