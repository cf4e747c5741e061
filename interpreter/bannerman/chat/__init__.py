"""Text copied from chat, sorted into orders and talk."""
