package mpi;

import io.muster.mpi.core.Context;
import io.muster.mpi.core.Contexts;

/** A communicator between two groups. Sources and destinations are ranks of the other group. */
public class Intercomm extends Comm {
  Intercomm(Context context) {
    super(context);
  }

  @Override
  Comm wrap(Context duplicate) {
    return new Intercomm(duplicate);
  }

  public int Remote_size() throws MPIException {
    return context().remoteMembers().size();
  }

  public Group Remote_group() throws MPIException {
    return new Group(context().remoteMembers());
  }

  /** Collective: joins the two groups. The one that gives {@code high} comes last. */
  public Intracomm Merge(boolean high) throws MPIException {
    return Calls.get(() -> new Intracomm(Contexts.merge(context(), high)));
  }
}
