package io.muster.bootstrap.ssh;

import io.muster.bootstrap.hosts.Host;
import java.util.List;

/** A way to start {@code sh} on another host, with its three streams carried here. */
public sealed interface Login permits Ssh, Srun {
  Host host();

  /** Returns the means, for messages. */
  String name();

  /** Tells whether the means hides the three streams from others on the network. */
  boolean encrypts();

  /** Returns the local command. */
  List<String> command();
}
