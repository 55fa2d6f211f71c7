"""Estimating PONOS from the message alone, before anyone replies."""
