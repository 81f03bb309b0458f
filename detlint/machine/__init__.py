"""What all of the interpreter shares: the frame, a call, and the ways back into the engine."""
