"""`detlint verify`: runs a command under different conditions and names what makes it vary."""
