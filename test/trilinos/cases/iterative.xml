<ParameterList name="test_params">
  <Parameter name="mm_file" type="string" value="grid.mtx"/>
  <Parameter name="solver_type" type="string" value="PseudoBlockCG"/>
  <ParameterList name="Belos">
    <Parameter name="Convergence Tolerance" type="double" value="1e-09"/>
  </ParameterList>
  <Parameter name="Ifpack2::Preconditioner" type="string" value="Trigon_IC0"/>
  <ParameterList name="Ifpack2">
    <Parameter name="Ordering" type="string" value="natural"/>
  </ParameterList>
  <Parameter name="Reuse Pattern" type="bool" value="true"/>
  <Parameter name="expectNumIters" type="int" value="12"/>
</ParameterList>
