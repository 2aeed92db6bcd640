<ParameterList name="interior_eigenvalues">
  <Parameter name="Side" type="int" value="40"/>
  <Parameter name="Shift" type="double" value="1.5"/>
  <Parameter name="Radius" type="double" value="0.02"/>
</ParameterList>
